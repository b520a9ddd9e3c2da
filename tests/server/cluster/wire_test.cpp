// The codecs between a world and its edges.
#include <deque>

#include "common/base/random.h"
#include "server/cluster/wire/piece_log.h"
#include "server/cluster/wire/pose_coder.h"
#include "tests/support/catch.h"

namespace throng {

TEST_CASE("Any poses arrive exactly from the start or from a keyframe") {
  Random random(GENERATE(range(1, 20)));
  PoseCoder sender;
  std::deque<PoseCoder> receivers;
  std::vector<Pose> poses;
  for (int frame = 0; frame < 40; ++frame) {
    PoseCoder& late = receivers.emplace_back();
    for (const std::string& step : sender.Keyframe()) REQUIRE(late.Decode(step));
    poses.resize(poses.size() + random.Below(4));
    for (Pose& pose : poses) {
      const auto jump = [&] { return static_cast<int32_t>(random.Next()) >> random.Below(32); };
      const auto [x, y, z] = pose.position;
      if (random.Chance(0.3))
        pose = {{ClampToWorld(int64_t{x} + jump()), ClampToWorld(int64_t{y} + jump()), z},
                static_cast<Angle>(jump()),
                static_cast<Angle>(jump())};
    }
    const std::string step = sender.Encode(poses);
    for (PoseCoder& receiver : receivers) REQUIRE((receiver.Decode(step) && receiver.Poses() == poses));
  }
}

TEST_CASE("Messages in pieces arrive whole and once and in order whatever is lost") {
  Random random(GENERATE(range(1, 20)));
  const double loss = random.Between(0, 0.6);
  PieceSender sender;
  PieceReceiver receiver;
  std::vector<std::string> sent;
  std::vector<std::string> received;
  std::vector<Piece> on_their_way;
  for (Instant now; sent.size() < 50 || received.size() < sent.size(); now += DurationOfFrames(1)) {
    REQUIRE(now < Instant(std::chrono::minutes(2)));
    if (sent.size() < 50)
      sender.Add(
          sent.emplace_back(random.Chance(0.1) ? 2 * kMaxPieceBytes + random.Below(2) : random.Below(3),
                            static_cast<char>(sent.size())));
    sender.Send(4 * kMaxPieceBytes, [&](const Piece& piece) { on_their_way.push_back(piece); });
    std::erase_if(on_their_way, [&](const Piece& piece) {
      if (random.Chance(loss)) return true;
      if (random.Chance(0.5)) receiver.Add(piece);
      return random.Chance(0.3);
    });
    receiver.NoteSent(sender.Sent());
    while (std::optional<std::string> message = receiver.TakeMessage()) received.push_back(*message);
    const PieceReceipt receipt = receiver.MakeReceipt(now);
    if (random.Chance(loss)) continue;
    sender.Forget(receipt.next);
    REQUIRE(sender.Repeat(receipt.missing));
  }
  CHECK((received == sent));
}

}  // namespace throng
