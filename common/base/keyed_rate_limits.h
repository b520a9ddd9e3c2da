// A rate limit for each of many keys, in memory only while it remembers something.
#pragma once

#include <map>

#include "common/base/rate_limit.h"

namespace throng {

template <class Key>
class KeyedRateLimits {
 public:
  // `fresh` is the key's limit if it has none yet.
  bool Admit(const Key& key, const RateLimit& fresh, Instant now) {
    if (limits_.size() >= sweep_at_) {
      std::erase_if(limits_, [now](const auto& entry) { return entry.second.IsFull(now); });
      sweep_at_ = 2 * limits_.size() + kMinSweep;
    }
    return limits_.try_emplace(key, fresh).first->second.Admit(now);
  }

 private:
  static constexpr size_t kMinSweep = 64;

  std::map<Key, RateLimit> limits_;
  size_t sweep_at_ = kMinSweep;
};

}  // namespace throng
