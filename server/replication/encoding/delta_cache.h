// The background's deltas, for all the views of one shard. Each is coded when the first view asks for it, and
// the odds are learnt from those that were asked for.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "server/replication/encoding/coded_frame.h"

namespace throng {

// Clients that came to its start by different ways share it, if their last few deltas were the same.
struct SliceDelta {
  static constexpr int64_t kNoLink = -1;

  struct Key {
    int64_t from = kNoLink;
    int64_t to = 0;
    int depth = 0;  // how many deltas of the same length came just before it, as far as they count
    int slowness = 0;
    std::shared_ptr<const SharedOdds> odds;
  };

  Key key;
  std::vector<uint8_t> bytes;
  FrameNumber from_frame;
  // What a client has after it. So the next delta can start here, however long ago that was.
  std::shared_ptr<const SliceContents> contents;
  MotionHistory history;
};

class DeltaCache {
 public:
  explicit DeltaCache(const GameTypes& game) : game_(game) {}

  // The frame must outlive the calls that follow.
  void BeginFrame(const CodedFrame& coded);

  const SliceChains& Chains() const { return coded_->slices; }
  // By slice: the newest link that a client at this slowness should have.
  std::span<const int64_t> DueLinks(int slowness) const { return paces_[slowness].due; }
  // Null until there are deltas to learn from.
  const std::shared_ptr<const SharedOdds>& OddsFor(int slowness) const { return paces_[slowness].odds; }

  // `last` is null for a client's first. The link is one that the chain still has.
  const std::shared_ptr<const SliceDelta>& Find(size_t slice, const SliceDelta* last, int64_t link,
                                                int slowness, const std::shared_ptr<const SharedOdds>& odds);

 private:
  // What is kept for each slowness.
  struct Pace {
    std::vector<int64_t> due;
    std::shared_ptr<const SharedOdds> odds;
    std::vector<MotionOdds::Count> counts;
    std::array<int64_t, kMaxSlices> counted{};  // the last link of each slice that is among those
    bool has_new_counts = false;
    int reviews = 0;
    int fitted_on = 0;  // the review that gave those odds
  };

  SliceDelta Code(size_t slice, const SliceDelta* last, SliceDelta::Key key);
  void Review(int slowness);

  const GameTypes& game_;
  const CodedFrame* coded_ = nullptr;
  FrameNumber next_review_;
  std::array<Pace, kMaxSlowness + 1> paces_;
  std::vector<std::vector<std::shared_ptr<const SliceDelta>>> deltas_;  // by slice, oldest first
};

}  // namespace throng
