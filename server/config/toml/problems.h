// Collects what is wrong with some files, so that one run reports all of it.
#pragma once

#include <string>

#include "common/base/result.h"

namespace throng {

class Problems {
 public:
  static constexpr int kMaxListed = 20;

  void Add(const std::string& problem) {
    if (++count_ > kMaxListed) return;
    lines_ += (lines_.empty() ? "" : "\n") + problem;
  }

  int Count() const { return count_; }

  // One problem a line.
  Error ToError() const {
    return {count_ > kMaxListed ? lines_ + "\nand " + std::to_string(count_ - kMaxListed) + " more" : lines_};
  }

 private:
  int count_ = 0;
  std::string lines_;
};

}  // namespace throng
