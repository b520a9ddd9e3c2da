#include "server/base/worker_pool.h"

#include <pthread.h>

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

void WorkerPool::Help(const std::stop_token& stop) {
  pthread_setname_np(pthread_self(), "tick-helper");
  const auto await_work = [&] {
    std::unique_lock lock(mutex_);
    return offered_.wait(lock, stop, [this] { return untaken_ > 0; });
  };
  while (await_work()) TakePieces();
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
