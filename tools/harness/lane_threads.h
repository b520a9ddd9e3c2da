// Threads that do a piece of work side by side. Each keeps its lane, and so its core's cache and its arena.
#pragma once

#include <atomic>
#include <barrier>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <thread>
#include <utility>
#include <vector>

namespace throng {

class LaneThreads {
 public:
  // The caller's thread is the first of them.
  explicit LaneThreads(size_t count) : barrier_(static_cast<ptrdiff_t>(count), Count{meetings_}) {
    for (size_t lane = 1; lane < count; ++lane) threads_.emplace_back([this, lane] { Serve(lane); });
  }

  LaneThreads(const LaneThreads&) = delete;
  LaneThreads& operator=(const LaneThreads&) = delete;

  ~LaneThreads() {
    work_ = nullptr;
    Meet();
  }

  // Returns once each thread has run `work` with its lane. It may throw only if there is one lane.
  void Run(const std::function<void(size_t)>& work) {
    if (threads_.empty()) return work(0);
    work_ = &work;
    Meet();
    DoShare(0);
  }

 private:
  // A core that sleeps comes back with cold caches, above all in a virtual machine.
  static constexpr std::chrono::milliseconds kMaxSpin{100};

  struct Count {
    std::atomic<uint64_t>& meetings;
    void operator()() const noexcept { ++meetings; }
  };

  void Meet() {
    const uint64_t before = meetings_;
    auto arrival = barrier_.arrive();
    const auto deadline = std::chrono::steady_clock::now() + kMaxSpin;
    while (meetings_ == before && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
    barrier_.wait(std::move(arrival));
  }

  void Serve(size_t lane) {
    for (Meet(); work_ != nullptr; Meet()) DoShare(lane);
  }

  void DoShare(size_t lane) noexcept {
    (*work_)(lane);
    Meet();
  }

  std::atomic<uint64_t> meetings_ = 0;
  std::barrier<Count> barrier_;
  const std::function<void(size_t)>* work_ = nullptr;
  std::vector<std::jthread> threads_;
};

}  // namespace throng
