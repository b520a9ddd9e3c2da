// One side's keys and counters for a connection. A sealed message is its ciphertext and a 16-byte tag and
// then, unless its channel is the ordered one, the low three bytes of its counter, lowest first. Its nonce is
// the channel's number times 2^56, plus that counter, which starts at 0 for each channel and direction.
#pragma once

#include <array>
#include <vector>

#include "protocol/sealing/keys.h"
#include "protocol/transport/transport.h"

namespace throng {

class Seals {
 public:
  // A message that this many later ones of its channel have overtaken counts as a replay.
  static constexpr uint64_t kWindow = 64;

  Seals(const Key& sending, const Key& receiving) : sending_(sending), receiving_(receiving) {}
  Seals(const Seals&) = default;
  Seals& operator=(const Seals&) = default;
  ~Seals();

  // Each replaces `out`. Nothing is opened twice, and a failure changes no counter.
  void Seal(Channel channel, Bytes plain, std::vector<uint8_t>& out);
  bool Open(Channel channel, Bytes sealed, std::vector<uint8_t>& out);

 private:
  struct Window {
    uint64_t next = 0;    // after the highest that was opened
    uint64_t opened = 0;  // bit i is for next - 1 - i
  };

  Key sending_;
  Key receiving_;
  std::array<uint64_t, kChannelCount> sent_{};
  std::array<Window, kChannelCount> windows_{};
};

}  // namespace throng
