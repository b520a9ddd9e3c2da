// Threads that do a piece of work side by side. Each keeps its lane, and so its core's cache and its arena.
#pragma once

#include <barrier>
#include <cstddef>
#include <functional>
#include <thread>
#include <vector>

namespace throng {

class Lanes {
 public:
  // The caller's thread is the first of them.
  explicit Lanes(size_t count) : barrier_(static_cast<ptrdiff_t>(count)) {
    for (size_t lane = 1; lane < count; ++lane) threads_.emplace_back([this, lane] { Serve(lane); });
  }

  Lanes(const Lanes&) = delete;
  Lanes& operator=(const Lanes&) = delete;

  ~Lanes() {
    work_ = nullptr;
    barrier_.arrive_and_wait();
  }

  // Returns once each thread has run `work` with its lane. It may throw only if there is one lane.
  void Run(const std::function<void(size_t)>& work) {
    if (threads_.empty()) return work(0);
    work_ = &work;
    barrier_.arrive_and_wait();
    DoShare(0);
  }

 private:
  void Serve(size_t lane) {
    for (barrier_.arrive_and_wait(); work_ != nullptr; barrier_.arrive_and_wait()) DoShare(lane);
  }

  void DoShare(size_t lane) noexcept {
    (*work_)(lane);
    barrier_.arrive_and_wait();
  }

  std::barrier<> barrier_;
  const std::function<void(size_t)>* work_ = nullptr;
  std::vector<std::jthread> threads_;
};

}  // namespace throng
