// Decides which connects a server may answer. Each takes a peer and draws a reply before the address is
// proved, so both their rate and the number that have not been admitted are limited, for each address.
#pragma once

#include <cstdint>
#include <map>

#include "common/base/keyed_rate_limits.h"

namespace throng {

class ConnectGate {
 public:
  // With room for a school or a carrier's many players behind one address. A connect that is dropped is sent
  // again.
  static constexpr int kPerSecondOfAddress = 250;
  static constexpr int kBurstOfAddress = 1000;
  static constexpr int kMaxWaitingOfAddress = 256;

  // Of all addresses together. A handshake takes about a fifth of a millisecond.
  static constexpr int kPerSecond = 1000;
  static constexpr int kBurst = 2000;

  bool Allow(uint64_t address, Instant now) {
    const auto waiting = waiting_.find(address);
    if (waiting != waiting_.end() && waiting->second >= kMaxWaitingOfAddress) return false;
    if (!all_.HasRoom(now) || !by_address_.Admit(address, {kPerSecondOfAddress, kBurstOfAddress}, now))
      return false;
    all_.Spend(now);
    CountWaiting(address);
    return true;
  }

  // The host counts its waiting peers anew from time to time.
  void ForgetWaiting() { waiting_.clear(); }
  void CountWaiting(uint64_t address) { ++waiting_[address]; }

 private:
  RateLimit all_{kPerSecond, kBurst};
  KeyedRateLimits<uint64_t> by_address_;
  std::map<uint64_t, int> waiting_;
};

}  // namespace throng
