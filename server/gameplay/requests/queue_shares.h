// Counts each client's entries in a queue that all clients share, so that a few cannot fill it for the rest.
#pragma once

#include <cstddef>
#include <map>

#include "common/base/ids.h"

namespace throng {

class QueueShares {
 public:
  // Once the queue is at its limit, a client may still have this many entries, up to twice the limit in all.
  static constexpr size_t kReserved = 32;

  explicit QueueShares(size_t limit) : limit_(limit) {}

  // Returns false if there is no room for this client.
  bool Add(PlayerId client) {
    if (total_ >= 2 * limit_) return false;
    size_t& own = entries_[client];
    if (total_ >= limit_ && own >= kReserved) return false;
    ++own;
    ++total_;
    return true;
  }

  void Remove(PlayerId client) {
    --total_;
    if (--entries_[client] == 0) entries_.erase(client);
  }

  bool Has(PlayerId client) const { return entries_.contains(client); }

 private:
  size_t limit_;
  size_t total_ = 0;
  std::map<PlayerId, size_t> entries_;
};

}  // namespace throng
