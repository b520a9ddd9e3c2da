#include <fstream>
#include <map>

#include "protocol/transport/simulated/simulated_network.h"
#include "tests/support/catch.h"
#include "tests/support/stage.h"

namespace throng {
namespace {

std::vector<uint8_t> FromHex(const std::string& hex) {
  std::vector<uint8_t> bytes;
  for (size_t digit = 0; digit < hex.size(); digit += 2)
    bytes.push_back(static_cast<uint8_t>(std::stoi(hex.substr(digit, 2), nullptr, 16)));
  return bytes;
}

std::vector<uint8_t> GoldenFromClient(const std::string& name) {
  std::ifstream file(THRONG_SOURCE_DIR "/tests/golden/client-2.txt");
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(name + " ")) return FromHex(line.substr(name.size() + 1));
  }
  return {};
}

Key KeyOf(uint8_t byte) {
  Key key;
  key.fill(byte);
  return key;
}

constexpr ActorId kGoldenActor{.slot = 300, .generation = 2};

AbilityRequest GoldenRequest() {
  return {.number = 7,
          .ability = AbilityId{3},
          .frame = FrameNumber{70'000},
          .sync_time = 1200s,
          .target = {{kGoldenActor}, {{10'000, -20'000, 5}}, {{0, 10'000, 0}}},
          .parameters = "\x01\x02",
          .predicted = true,
          .step = 40'001,
          .possession = 1};
}

std::map<std::string, ClientMessage> GoldenMessages() {
  return {{"hello", message::Hello{"a.b.c", {KeyOf(1)}}},
          {"enter_world", message::EnterWorld{}},
          {"resume", message::Resume{PlayerId{ConnectionId{1, 2, 9}},
                                     {KeyOf(2), KeyOf(3)},
                                     KeyOf(4),
                                     5,
                                     6,
                                     {{kGoldenActor, RunId{8}}}}},
          {"edits", message::Edits{{{kGoldenActor, PropertyId{4}, "\x03\x04"}}}},
          {"call", message::Call{kGoldenActor, RpcId{2}, "\x05\x06"}},
          {"execute", GoldenRequest()},
          {"jump_to_section",
           AbilityRequest{
               .number = 8, .kind = AbilityRequest::Kind::kJumpToSection, .slot = 2, .play = PlayKey{11}}},
          {"set_caps", RelevancyChange{relevancy::SetCaps{GroupId{2}, Caps{20, 200}}}},
          {"set_priority", RelevancyChange{relevancy::SetPriority{kGoldenActor, 1}}},
          {"push_origin", RelevancyChange{relevancy::PushOrigin{Vec3{1, -2, 3}}}},
          {"remove_origin", RelevancyChange{relevancy::RemoveOrigin{kGoldenActor}}}};
}

std::map<std::string, message::Input> GoldenInputs() {
  const message::Input usual{
      .receipt = {{.background = {500, 0xffff'fffb},
                   .midground = {998, 0x5555'5555},
                   .foreground = {999, 0xffff'ffff}},
                  70'000,
                  900'000},
      .newest_move = 40'003,
      .move_count = 4,
      .moves = {{{32'767, 0, 100}, {32'767, 0, 100}, {32'760, 630, 300, true, 20}, {0, 0, 500, false, 45}}},
      .checksum = 0xbeef,
      .view_frame = 995,
      .view_lead = 9,
      .possession = 1};
  message::Input rare = usual;
  rare.receipt.levels.background.mask = 0x1234'5679;
  rare.ping = 5'000'000'000us;
  rare.claim = PoseClaim{{{1, -2, 3}, 4, 5}, 6};
  return {{"input_empty", {}}, {"input_usual", usual}, {"input_with_ping_and_claim", rare}};
}

}  // namespace

// FlatBuffers may lay a message out otherwise in another version, so it is the meaning that is pinned.
TEST_CASE("The server reads the golden bytes of each message of a client of protocol 2") {
  for (const auto& [name, message] : GoldenMessages()) {
    const std::vector<uint8_t> encoded = EncodeClientMessage(message);
    INFO(name << " " << ToHex(encoded));
    const std::optional<ClientMessage> decoded = DecodeClientMessage(GoldenFromClient(name));
    CHECK((decoded && EncodeClientMessage(*decoded) == encoded));
  }
}

TEST_CASE("The inputs of protocol 2 are written as their golden bytes, and read back") {
  StateEncoder encoder;
  for (const auto& [name, input] : GoldenInputs()) {
    const std::vector<uint8_t> golden = GoldenFromClient(name);
    INFO(name << " " << ToHex(encoder.Encode(input)));
    CHECK(ToHex(encoder.Encode(input)) == ToHex(golden));
    const std::optional<message::Input> decoded = DecodeInput(golden);
    CHECK((decoded && ToHex(encoder.Encode(*decoded)) == ToHex(golden)));
  }
}

TEST_CASE("The server reads the golden bytes of an input that carries a request") {
  StateEncoder encoder;
  const std::string encoded = ToHex(encoder.Encode(message::Input{.requests = {{3, GoldenRequest()}}}));
  INFO("input_with_request " << encoded);
  const std::optional<message::Input> decoded = DecodeInput(GoldenFromClient("input_with_request"));
  CHECK((decoded && ToHex(encoder.Encode(*decoded)) == encoded));
}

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
      server.Send({}, static_cast<Channel>(line[0] - '0'), FromHex(line.substr(2)));
      step();
      REQUIRE(client.State() != ClientState::kDisconnected);
    }
  }
  CHECK(client.State() == ClientState::kJoining);
  CHECK(poses > 20);
}

}  // namespace throng
