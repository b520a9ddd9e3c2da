#include "server/base/worker_pool.h"

#include <pthread.h>

#include <utility>

namespace throng {

WorkerPool::WorkerPool(size_t threads) {
  while (Threads() < threads) helpers_.emplace_back([this](const std::stop_token& stop) { Help(stop); });
}

void WorkerPool::ForEach(size_t pieces, const std::function<void(size_t)>& work) {
  if (helpers_.empty() || pieces < 2) {
    for (size_t piece = 0; piece < pieces; ++piece) work(piece);
    return;
  }
  work_ = &work;
  pieces_ = pieces;
  unfinished_ = pieces;
  {
    const std::scoped_lock lock(mutex_);
    untaken_ = pieces;
  }
  offered_.notify_all();
  TakePieces();
  // A piece takes less time than falling asleep and waking.
  while (unfinished_ > 0) std::this_thread::yield();
}

void WorkerPool::Start(std::function<void()> job) {
  if (helpers_.empty()) return job();
  AwaitJob();
  {
    const std::scoped_lock lock(mutex_);
    untaken_job_ = std::move(job);
    has_job_ = true;
  }
  offered_.notify_one();
}

void WorkerPool::AwaitJob() {
  std::unique_lock lock(mutex_);
  job_ended_.wait(lock, [this] { return !has_job_; });
}

void WorkerPool::Help(const std::stop_token& stop) {
  pthread_setname_np(pthread_self(), "tick-helper");
  std::unique_lock lock(mutex_);
  while (offered_.wait(lock, stop, [this] { return untaken_ > 0 || untaken_job_; })) {
    std::function<void()> job = std::exchange(untaken_job_, nullptr);
    const bool is_job = job != nullptr;
    lock.unlock();
    is_job ? std::exchange(job, nullptr)() : TakePieces();
    lock.lock();
    if (!is_job) continue;
    has_job_ = false;
    job_ended_.notify_one();
  }
}

void WorkerPool::TakePieces() noexcept {
  for (size_t untaken = untaken_; untaken > 0;) {
    if (!untaken_.compare_exchange_weak(untaken, untaken - 1)) continue;
    (*work_)(pieces_ - untaken);
    --unfinished_;
    untaken = untaken_;
  }
}

}  // namespace throng
