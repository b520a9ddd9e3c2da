#include "server/threads/shard_thread.h"

#include <pthread.h>

#include <utility>

#include "server/base/clock.h"

namespace throng {
namespace {

// A shard reads its sockets a few times a frame: waking for each datagram would cost four times as much.
constexpr Duration kReceiveInterval = std::chrono::milliseconds(4);

}  // namespace

ShardThread::ShardThread(Shard& shard, bool sheds_load)
    : shard_(shard), sheds_load_(sheds_load), thread_([this](const std::stop_token& stop) { Run(stop); }) {}

ShardStats ShardThread::Stats() const {
  const std::scoped_lock lock(mutex_);
  return stats_;
}

void ShardThread::Close() {
  State open = State::kOpen;
  state_.compare_exchange_strong(open, State::kClosing);
}

bool ShardThread::Post(Errand errand) {
  const std::scoped_lock lock(mutex_);
  if (errands_.size() == kMaxErrands) return false;
  errands_.push_back(std::move(errand));
  return true;
}

void ShardThread::Run(const std::stop_token& stop) {
  pthread_setname_np(pthread_self(), "shard");
  for (Duration noted{}; !stop.stop_requested();) {
    shard_.AwaitFrame(kReceiveInterval);
    const Instant start = ReadClock();
    shard_.Receive(start);
    const bool had_frame = shard_.Replicate();
    Attend();
    shard_.Flush();
    work_ += ReadClock() - start;
    if (had_frame && sheds_load_) shard_.NoteLoad(work_ - std::exchange(noted, work_));
  }
}

void ShardThread::Attend() {
  std::vector<Errand> errands;
  {
    const std::scoped_lock lock(mutex_);
    errands.swap(errands_);
    stats_ = shard_.Stats();
    stats_.work = work_;
  }
  for (const Errand& errand : errands) errand(shard_);
  open_connections_ = shard_.OpenConnections();
  if (state_ == State::kClosing) {
    shard_.Close(DisconnectReason::kShutdown);
    state_ = State::kClosed;
  }
  if (state_ == State::kClosed && !shard_.HasConnections()) state_ = State::kEmpty;
}

}  // namespace throng
