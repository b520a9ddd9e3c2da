#include <fstream>

#include "protocol/transport/simulated/simulated_network.h"
#include "tests/support/catch.h"
#include "tests/support/stage.h"

namespace throng {

TEST_CASE("The library decodes the golden bytes of protocol 2 to the pinned poses") {
  SimulatedNetwork network(1, {});
  SealedTransport server(network.Listen(1), KeyPair::Of({}));
  const Link link;
  ClientHost host(network.Open(link));
  const Client& client = **host.Connect({.port = 1});
  const auto step = [&] {
    network.AdvanceTo(network.Now() + 5ms);
    server.Flush();
    host.Update(network.Now());
    for (server.Receive(network.Now()); server.Poll();) {
    }
  };
  for (int trip = 0; trip < 3; ++trip) step();

  size_t poses = 0;
  std::ifstream file(THRONG_SOURCE_DIR "/tests/golden/session-2.txt");
  for (std::string line; std::getline(file, line);) {
    INFO(line);
    if (line.starts_with("pose ")) {
      std::istringstream words(line.substr(5));
      uint32_t id = 0;
      FrameNumber frame;
      Pose pose;
      words >> id >> frame.value >> pose.position.x >> pose.position.y >> pose.position.z >> pose.yaw;
      const Actor* actor = client.Find(ActorId::Unpack(id));
      REQUIRE(actor != nullptr);
      CHECK((actor->pose_frame == frame && actor->pose.position == pose.position &&
             actor->pose.yaw == pose.yaw));
      ++poses;
    } else if (!line.starts_with('#')) {
      std::vector<uint8_t> bytes;
      for (size_t digit = 2; digit < line.size(); digit += 2)
        bytes.push_back(static_cast<uint8_t>(std::stoi(line.substr(digit, 2), nullptr, 16)));
      server.Send({}, static_cast<Channel>(line[0] - '0'), bytes);
      step();
      REQUIRE(client.State() != ClientState::kDisconnected);
    }
  }
  CHECK(client.State() == ClientState::kJoining);
  CHECK(poses > 20);
}

}  // namespace throng
