#include "server/replication/frame_feed.h"

#include <algorithm>

namespace throng {

void FrameFeed::Publish(std::shared_ptr<const CodedFrame> coded,
                        std::vector<std::shared_ptr<const FrameEvents>> events) {
  {
    // The swaps leave what is old to be freed outside the lock.
    const std::scoped_lock lock(mutex_);
    newest_.swap(coded);
    for (std::shared_ptr<const FrameEvents>& of_frame : events) {
      events_.push_back(of_frame);
      if (events_.size() <= kMaxLagFrames) continue;
      of_frame.swap(events_.front());
      events_.pop_front();
    }
  }
  published_.notify_all();
}

FrameFeed::Delivery FrameFeed::Take(FrameNumber next) const {
  const std::scoped_lock lock(mutex_);
  if (!Has(next)) return {};
  const int64_t skipped = next - events_.front()->frame;
  return {newest_, {events_.begin() + std::max<int64_t>(skipped, 0), events_.end()}, skipped < 0};
}

std::shared_ptr<const CodedFrame> FrameFeed::Newest() const {
  const std::scoped_lock lock(mutex_);
  return newest_;
}

void FrameFeed::Await(FrameNumber next, Duration limit) const {
  std::unique_lock lock(mutex_);
  published_.wait_for(lock, limit, [&] { return Has(next); });
}

}  // namespace throng
