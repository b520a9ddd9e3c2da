// The mean and the 99th percentile of many small whole numbers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace throng {

class Distribution {
 public:
  void Add(size_t value) {
    if (value >= counts_.size()) counts_.resize(value + 1);
    ++counts_[value];
    ++count_;
    sum_ += value;
  }

  // Both are 0 for none.
  double Mean() const { return count_ > 0 ? static_cast<double>(sum_) / static_cast<double>(count_) : 0; }
  double P99() const {
    size_t value = 0;
    for (uint64_t reached = 0; value < counts_.size() && (reached += counts_[value]) * 100 < count_ * 99;)
      ++value;
    return static_cast<double>(value);
  }

 private:
  std::vector<uint64_t> counts_;
  uint64_t count_ = 0;
  uint64_t sum_ = 0;
};

}  // namespace throng
