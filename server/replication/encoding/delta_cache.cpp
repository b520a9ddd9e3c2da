#include "server/replication/encoding/delta_cache.h"

#include <algorithm>
#include <utility>

namespace throng {
namespace {

// For each slice. Clients that keep up use about one for each link and slowness.
constexpr size_t kMaxCachedDeltas = 32;

// The odds are for deltas that have a history, and the first of a run have little. Slow deltas make little
// use of it.
constexpr int kLeastCountedDepth = 2;

constexpr int kFramesPerOddsReview = kFramesPerSecond / 2;
constexpr int kReviewsPerHalfLife = 10;

// New odds must save this share of the counted bits, and more than their own size: they were fitted to those
// very counts.
constexpr double kLeastOddsGain = 0.02;
// The slower rates are for links that are short of room. There it takes more, until the last are some reviews
// old.
constexpr double kUrgentOddsGain = 0.12;
constexpr int kReviewsOfYoungOdds = 20;

}  // namespace

void DeltaCache::BeginFrame(const CodedFrame& coded) {
  coded_ = &coded;
  deltas_.resize(coded.slices.size());
  for (int slowness = 0; slowness <= kMaxSlowness; ++slowness) {
    std::vector<int64_t>& due = paces_[slowness].due;
    due.assign(coded.slices.size(), SliceDelta::kNoLink);
    for (size_t slice = 0; slice < due.size(); ++slice) {
      const SliceChain* chain = coded.slices[slice].get();
      if (chain == nullptr) continue;
      // The slices take turns, so that a slow client's deltas are spread evenly.
      const auto head_start =
          static_cast<int64_t>((slice * kFramesPerUpdate.background << slowness) / due.size());
      const int64_t round = ((*chain)[chain->newest]->frame.value + head_start) / kFramesPerUpdate.background;
      const int64_t skipped = round % (1 << slowness);
      due[slice] =
          (*chain)[chain->newest]->is_at_rest ? chain->newest : std::max<int64_t>(chain->newest - skipped, 0);
    }
  }
  if (coded.frame->number < next_review_) return;
  next_review_ = coded.frame->number + kFramesPerOddsReview;
  for (int slowness = 0; slowness <= kMaxSlowness; ++slowness) {
    if (std::exchange(paces_[slowness].has_new_counts, false)) Review(slowness);
  }
}

const std::shared_ptr<const SliceDelta>& DeltaCache::Find(size_t slice, const SliceDelta* last, int64_t link,
                                                          int slowness,
                                                          const std::shared_ptr<const SharedOdds>& odds) {
  const int64_t from = last != nullptr ? last->key.to : SliceDelta::kNoLink;
  const bool goes_on =
      last != nullptr && last->key.from != SliceDelta::kNoLink && link - from == from - last->key.from;
  const int depth = goes_on ? std::min(last->key.depth + 1, MotionHistory::kDepth) : 0;
  auto& deltas = deltas_[slice];
  const auto found = std::find_if(deltas.rbegin(), deltas.rend(), [&](const auto& delta) {
    const SliceDelta::Key& key = delta->key;
    return key.to == link && key.from == from && key.depth == depth && key.slowness == slowness &&
           (depth == 0 || key.odds == odds);
  });
  if (found != deltas.rend()) return *found;
  const int64_t oldest = Chains()[slice]->Oldest();
  std::erase_if(deltas, [oldest](const auto& delta) { return delta->key.to < oldest; });
  if (deltas.size() == kMaxCachedDeltas) deltas.erase(deltas.begin());
  return deltas.emplace_back(std::make_shared<const SliceDelta>(
      Code(slice, last, {from, link, depth, slowness, depth > 0 ? odds : nullptr})));
}

SliceDelta DeltaCache::Code(size_t slice, const SliceDelta* last, SliceDelta::Key key) {
  DeltaOptions options{key.slowness, key.depth == 0, key.odds ? &key.odds->book : nullptr};
  Pace& pace = paces_[key.slowness];
  if (key.depth >= (key.slowness > 1 ? 1 : kLeastCountedDepth) && key.to - key.from == 1 << key.slowness &&
      key.to > pace.counted[slice]) {
    pace.counted[slice] = key.to;
    pace.has_new_counts = true;
    pace.counts.resize(MotionOdds::kCount);
    options.counts = pace.counts;
  }
  SliceDelta delta{.contents = (*Chains()[slice])[key.to]};
  if (last != nullptr) {
    delta.from_frame = last->contents->frame;
    delta.history = last->history;
  }
  delta.bytes = EncodeDelta(game_, last != nullptr ? last->contents.get() : nullptr, *delta.contents,
                            delta.history, options);
  delta.key = std::move(key);
  return delta;
}

void DeltaCache::Review(int slowness) {
  Pace& pace = paces_[slowness];
  MotionOdds fitted = MotionOdds::FromCounts(pace.counts, slowness);
  const double before = (pace.odds ? pace.odds->book : MotionOdds()).BitsFor(pace.counts);
  const double saved = before - fitted.BitsFor(pace.counts);
  BitWriter written;
  fitted.Write(written);

  const bool is_young = slowness > 0 && pace.odds && pace.reviews - pace.fitted_on < kReviewsOfYoungOdds;
  if (saved > (is_young ? kUrgentOddsGain : kLeastOddsGain) * before &&
      saved > kBitsAroundBook + static_cast<double>(written.BitCount())) {
    pace.odds = std::make_shared<const SharedOdds>(
        SharedOdds{std::move(fitted), Share(message::Codes{written.Written(), Level::kBackground})});
    pace.fitted_on = pace.reviews;
  }
  if (++pace.reviews % kReviewsPerHalfLife != 0) return;
  for (auto& [zeros, ones] : pace.counts) {
    zeros /= 2;
    ones /= 2;
  }
}

}  // namespace throng
