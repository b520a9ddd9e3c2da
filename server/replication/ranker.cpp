// Collects the actors within a little more than the last radius, and selects among them with a histogram.
// If that circle turns out too small to be sure of the result, it grows and the work is repeated.
#include "server/replication/ranker.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

namespace throng {
namespace {

constexpr uint8_t kInForeground = 1;
constexpr uint8_t kInNear = 2;
constexpr uint8_t kExempt = 4;

constexpr size_t kBins = 255;
constexpr uint8_t kTaken = kBins;

constexpr auto kMargin = static_cast<float>(kHysteresis);
constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kWholeWorld = 4.0F * kWorldExtent;

}  // namespace

const Ranking& Ranker::Rank(const Frame& frame, const RankQuery& query) {
  const size_t rivals = frame.grid.Size() - query.exempt.size();
  const bool all_fit = rivals <= query.foreground_cap + query.midground_cap;
  const float hint = query.radius_hint < kWholeWorld ? std::max(query.radius_hint, 0.0F) : 0;
  Mark(query, true);

  for (float radius = all_fit ? kWholeWorld : hint * 1.04F + 1.25F * kMargin;; radius *= 1.5F) {
    Collect(frame.grid, query.origin, radius);
    const bool has_all = count_ == rivals;
    if (!has_all && count_ < query.foreground_cap + query.midground_cap) continue;

    const float reach =
        has_all && count_ > 0 ? *std::max_element(distances_.data(), &distances_[count_]) : radius;
    chosen_count_ = 0;
    ranking_.foreground_radius = Select(kInForeground, query.foreground_cap, reach);
    List(query, frame.SlotCount(), ranking_.foreground);
    ranking_.near_radius = std::max(Select(kInNear, query.midground_cap, reach), ranking_.foreground_radius);
    if (has_all || ranking_.near_radius + kMargin <= radius) break;
  }
  List(query, frame.SlotCount(), ranking_.near);
  Mark(query, false);
  return ranking_;
}

void Ranker::Mark(const RankQuery& query, bool set) {
  uint8_t* const marks = marks_.data();
  for (const Slot slot : query.near) marks[slot] = set ? kInNear : 0;
  for (const Slot slot : query.foreground) marks[slot] = set ? kInNear | kInForeground : 0;
  for (const Slot slot : query.exempt) marks[slot] = set ? kExempt : 0;
}

void Ranker::Collect(const Grid& grid, Vec3 origin, float radius) {
  if (distances_.size() <= grid.Size()) {
    distances_.resize(2 * grid.Size() + 1);
    slots_.resize(distances_.size());
    bins_.resize(distances_.size());
    chosen_.resize(distances_.size());
  }
  size_t count = 0;
  const auto reach = static_cast<int64_t>(std::min(radius, kWholeWorld) * 1.0001F) + 1;
  grid.ForEachRunNear(origin, reach, [&](std::span<const Grid::Entry> run) {
    for (const auto& [position, slot] : run) {
      const float distance = Distance(position, origin);
      distances_[count] = distance;
      slots_[count] = slot;
      count += static_cast<size_t>(distance <= radius) & static_cast<size_t>(marks_[slot] != kExempt);
    }
  });
  count_ = count;
}

// Adds the best `places` of the candidates not yet chosen, and returns the key of the worst of them.
float Ranker::Select(uint8_t incumbent_mark, size_t places, float radius) {
  if (places == 0) return -kInfinity;
  const size_t count = count_;
  const float* const distances = distances_.data();
  const Slot* const slots = slots_.data();
  const uint8_t* const marks = marks_.data();
  uint8_t* const bins = bins_.data();
  const auto key_of = [=](size_t i) {
    return distances[i] - kMargin * static_cast<float>((marks[slots[i]] & incumbent_mark) != 0);
  };

  const float scale = (kBins - 1) / (radius + kMargin);
  for (size_t i = 0; i < count; ++i) bins[i] = static_cast<uint8_t>((key_of(i) + kMargin) * scale);
  for (size_t i = 0; i < chosen_count_; ++i) bins[chosen_[i]] = kTaken;
  std::array<uint32_t, kBins + 1> histogram{};
  for (size_t i = 0; i < count; ++i) ++histogram[bins[i]];

  size_t last_bin = 0;
  for (; last_bin < kBins && histogram[last_bin] < places; ++last_bin) places -= histogram[last_bin];

  size_t chosen = chosen_count_;
  boundary_.clear();
  for (uint32_t i = 0; i < count; ++i) {
    chosen_[chosen] = i;
    chosen += bins[i] < last_bin ? 1 : 0;
    if (bins[i] == last_bin) boundary_.push_back({key_of(i), i});
  }
  chosen_count_ = chosen;
  if (last_bin == kBins) return kInfinity;

  const auto last = boundary_.begin() + static_cast<ptrdiff_t>(places) - 1;
  std::ranges::nth_element(boundary_, last, {},
                           [&](Candidate c) { return std::pair(c.key, slots[c.index]); });
  for (auto candidate = boundary_.begin(); candidate <= last; ++candidate)
    chosen_[chosen_count_++] = candidate->index;
  return last->key;
}

// Sorts the chosen and the exempt by way of a bitmap.
void Ranker::List(const RankQuery& query, size_t slot_count, std::vector<Slot>& out) {
  const auto add = [this](Slot slot) { bitmap_[slot / 64] |= uint64_t{1} << slot % 64; };
  for (size_t i = 0; i < chosen_count_; ++i) add(slots_[chosen_[i]]);
  for (const Slot slot : query.exempt) add(slot);

  out.resize(chosen_count_ + query.exempt.size());
  Slot* next = out.data();
  for (size_t word = 0; word * 64 < slot_count; ++word) {
    for (uint64_t bits = std::exchange(bitmap_[word], 0); bits != 0; bits &= bits - 1) {
      *next++ = static_cast<Slot>(word * 64 + static_cast<size_t>(std::countr_zero(bits)));
    }
  }
}

}  // namespace throng
