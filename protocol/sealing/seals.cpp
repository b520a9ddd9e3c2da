#include "protocol/sealing/seals.h"

#include "common/base/ids.h"
#include "protocol/sealing/cipher.h"

namespace throng {
namespace {

constexpr size_t kCounterBytes = 3;
constexpr uint64_t kCounterSpan = uint64_t{1} << 8 * kCounterBytes;
static_assert(kTagBytes + kCounterBytes == kMaxSealBytes);

uint64_t NonceFor(Channel channel, uint64_t counter) { return uint64_t{IndexOf(channel)} << 56 | counter; }

// The counter with these low bytes that lies nearest to `near`.
uint64_t ReadCounter(Bytes low, uint64_t near) {
  uint64_t counter = near / kCounterSpan * kCounterSpan;
  for (size_t i = 0; i < kCounterBytes; ++i) counter |= uint64_t{low[i]} << 8 * i;
  if (counter + kCounterSpan / 2 < near) return counter + kCounterSpan;
  return counter >= kCounterSpan && counter > near + kCounterSpan / 2 ? counter - kCounterSpan : counter;
}

}  // namespace

Seals::~Seals() {
  sodium_memzero(sending_.data(), sending_.size());
  sodium_memzero(receiving_.data(), receiving_.size());
}

void Seals::Seal(Channel channel, Bytes plain, std::vector<uint8_t>& out) {
  const uint64_t counter = sent_[IndexOf(channel)]++;
  out.clear();
  Encrypt(sending_, NonceFor(channel, counter), {}, plain, out);
  for (size_t i = 0; i < kCounterBytes && channel != Channel::kEvents; ++i)
    out.push_back(static_cast<uint8_t>(counter >> 8 * i));
}

bool Seals::Open(Channel channel, Bytes sealed, std::vector<uint8_t>& out) {
  if (IndexOf(channel) >= kChannelCount || sealed.size() < kTagBytes) return false;
  Window& window = windows_[IndexOf(channel)];
  uint64_t counter = window.next;
  if (channel != Channel::kEvents) {
    counter = ReadCounter(sealed.last(kCounterBytes), window.next);
    sealed = sealed.first(sealed.size() - kCounterBytes);
  }

  const bool is_late = counter < window.next;
  const uint64_t age = window.next - 1 - counter;
  if (is_late && (age >= kWindow || (window.opened >> age & 1) != 0)) return false;
  if (!Decrypt(receiving_, NonceFor(channel, counter), {}, sealed, out)) return false;

  if (is_late) {
    window.opened |= uint64_t{1} << age;
  } else {
    const uint64_t ahead = counter + 1 - window.next;
    window = {counter + 1, (ahead < kWindow ? window.opened << ahead : 0) | 1};
  }
  return true;
}

}  // namespace throng
