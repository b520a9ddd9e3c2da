// Carries frames from the tick thread to the shards: the newest state, and every frame's events.
#pragma once

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "server/frame/events.h"
#include "server/replication/encoding/coded_frame.h"

namespace throng {

class FrameFeed {
 public:
  // How far a shard may fall behind before it loses events.
  static constexpr size_t kMaxLagFrames = size_t{10} * kFramesPerSecond;

  struct Delivery {
    std::shared_ptr<const CodedFrame> coded;  // null if there is nothing new
    std::vector<std::shared_ptr<const FrameEvents>> events;
    bool lost_events = false;
  };

  // With the events of every frame since the last.
  void Publish(std::shared_ptr<const CodedFrame> coded,
               std::vector<std::shared_ptr<const FrameEvents>> events);

  // All from frame `next` on.
  Delivery Take(FrameNumber next) const;

  // Null before the first.
  std::shared_ptr<const CodedFrame> Newest() const;

  // Returns once frame `next` is there, or the time is up.
  void Await(FrameNumber next, Duration limit) const;

 private:
  bool Has(FrameNumber frame) const { return newest_ && newest_->frame->number >= frame; }

  mutable std::mutex mutex_;
  mutable std::condition_variable published_;
  std::shared_ptr<const CodedFrame> newest_;
  std::deque<std::shared_ptr<const FrameEvents>> events_;
};

}  // namespace throng
