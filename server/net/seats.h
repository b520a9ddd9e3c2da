// The count of admitted clients, which all shards draw on.
#pragma once

#include <atomic>

namespace throng {

class Seats {
 public:
  explicit Seats(int capacity) : capacity_(capacity) {}

  bool Take() {
    int taken = taken_.load();
    while (taken < capacity_ && !taken_.compare_exchange_weak(taken, taken + 1)) {
    }
    return taken < capacity_;
  }
  void Release() { --taken_; }
  int Taken() const { return taken_; }

 private:
  int capacity_;
  std::atomic<int> taken_ = 0;
};

}  // namespace throng
