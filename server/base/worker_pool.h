// Threads that help the tick thread through work that comes in independent pieces.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace throng {

class WorkerPool {
 public:
  // The caller's thread is one of them, so with 1 it starts none.
  explicit WorkerPool(size_t threads = 1);

  size_t Threads() const { return helpers_.size() + 1; }

  // Returns once `work` has run for each piece, in any order and on any thread. The caller takes pieces too,
  // so it never waits for a helper that has not begun one.
  void ForEach(size_t pieces, const std::function<void(size_t)>& work);

  // Leaves the job to a helper, once the last has ended. Without helpers the caller does it at once.
  void Start(std::function<void()> job);
  void AwaitJob();

 private:
  void Help(const std::stop_token& stop);
  void TakePieces() noexcept;

  // A thread reads these two only while it holds a piece.
  const std::function<void(size_t)>* work_ = nullptr;
  size_t pieces_ = 0;

  std::atomic<size_t> untaken_ = 0;
  std::atomic<size_t> unfinished_ = 0;
  std::mutex mutex_;
  std::condition_variable_any offered_;
  std::function<void()> untaken_job_;
  bool has_job_ = false;
  std::condition_variable job_ended_;
  std::vector<std::jthread> helpers_;
};

}  // namespace throng
