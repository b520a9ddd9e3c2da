#include "protocol/messages/stream_framing.h"

#include "common/base/random.h"
#include "tests/support/catch.h"

namespace throng {

TEST_CASE("Messages of any length come out of the stream whole and aligned however it is cut") {
  Random random(GENERATE(1, 2, 3));
  std::vector<std::vector<uint8_t>> sent;
  for (const size_t size : {0, 1, 127, 128, 1151, 1152, 16'383, 16'384, 100'000, 0})
    sent.emplace_back(size, static_cast<uint8_t>(random.Next()));
  for (int i = 0; i < 300; ++i) sent.emplace_back(random.Below(300), static_cast<uint8_t>(random.Next()));

  StreamReader reader;
  std::vector<std::vector<uint8_t>> received;
  const auto take = [&](Bytes message) {
    received.emplace_back(message.begin(), message.end());
    return reinterpret_cast<uintptr_t>(message.data()) % 8 == 0;
  };
  uint64_t bytes = 0;
  for (const std::vector<uint8_t>& message : sent) {
    for (size_t from = 0; from < FramedSize(message);) {
      const size_t taken_by_others =
          kMaxChunkBytes - 1 - random.Below(random.Chance(0.5) ? 3 : kMaxChunkBytes);
      std::vector<uint8_t> chunk(taken_by_others);
      from += AppendFramed(message, from, chunk);
      REQUIRE(chunk.size() <= kMaxChunkBytes);
      REQUIRE(reader.Read(Bytes(chunk).subspan(taken_by_others), take));
    }
    bytes += FramedSize(message);
  }
  CHECK(received == sent);
  CHECK(reader.BytesRead() == bytes);
}

TEST_CASE("A message on the stream may claim its limit and no more") {
  const auto accepts = [](const std::vector<uint8_t>& length) {
    return StreamReader().Read(length, [](Bytes /*message*/) { return true; });
  };
  static_assert(kMaxServerMessageBytes == 0x20 << 21);
  CHECK(accepts({0x80, 0x80, 0x80, 0x20}));
  CHECK_FALSE(accepts({0x81, 0x80, 0x80, 0x20}));
  CHECK_FALSE(accepts(std::vector<uint8_t>(20, 0x80)));
}

}  // namespace throng
