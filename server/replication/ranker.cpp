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
constexpr uint8_t kHeldInMidground = 4;  // by its floor
constexpr uint8_t kSettled = 8;          // without regard to its distance

constexpr size_t kBins = 255;
constexpr uint8_t kTaken = kBins;

constexpr auto kMargin = static_cast<float>(kHysteresis);
constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kWholeWorld = 4.0F * kWorldExtent;

void Add(std::span<uint64_t> bitmap, Slot slot) { bitmap[slot / 64] |= uint64_t{1} << slot % 64; }

// Lists a bitmap's slots in order, and clears it.
void Drain(std::span<uint64_t> bitmap, std::vector<Slot>& out) {
  out.clear();
  for (size_t word = 0; word < bitmap.size(); ++word) {
    for (uint64_t bits = std::exchange(bitmap[word], 0); bits != 0; bits &= bits - 1) {
      out.push_back(static_cast<Slot>(word * 64 + static_cast<size_t>(std::countr_zero(bits))));
    }
  }
}

}  // namespace

const Ranking& Ranker::Rank(const Frame& frame, const RankQuery& query) {
  const RankingIndex& index = frame.index;
  Mark(frame, query, true);
  for (const Slot slot : query.owned) Add(foreground_, slot);
  for (const Slot slot : index.floors.foreground) Add(foreground_, slot);
  for (const Slot slot : index.floors.midground) Add(near_, slot);

  places_left_.assign(query.caps.begin(), query.caps.end());
  SeatFavourites(frame, query);
  ranking_.radii.resize(index.grids.size());
  for (size_t group = 0; group < index.grids.size(); ++group) {
    const float hint = group < query.hints.size() ? query.hints[group].near : 0;
    ranking_.radii[group] = SeatNearest(index.grids[group], query.origin, places_left_[group], hint,
                                        !index.floors.midground.empty());
  }

  const size_t words = (frame.SlotCount() + 63) / 64;
  for (size_t word = 0; word < words; ++word) near_[word] |= foreground_[word];
  Drain(std::span(foreground_).first(words), ranking_.foreground);
  Drain(std::span(near_).first(words), ranking_.near);
  Mark(frame, query, false);
  return ranking_;
}

void Ranker::Mark(const Frame& frame, const RankQuery& query, bool set) {
  uint8_t* const marks = marks_.data();
  const auto mark = [=](std::span<const Slot> slots, uint8_t bit) {
    for (const Slot slot : slots) marks[slot] = set ? marks[slot] | bit : 0;
  };
  mark(query.near, kInNear);
  mark(query.foreground, kInForeground);
  mark(frame.index.floors.midground, kHeldInMidground);
  mark(frame.index.floors.foreground, kSettled);
  mark(query.owned, kSettled);
  for (size_t i = 0; !set && i < query.favourites.size(); ++i) marks[query.favourites[i].slot] = 0;
}

// Distance breaks ties. Those for whom no place is left go to the background: a priority lifts no cap.
void Ranker::SeatFavourites(const Frame& frame, const RankQuery& query) {
  contenders_.clear();
  for (const auto [slot, priority] : query.favourites) {
    if ((marks_[slot] & kSettled) != 0) continue;
    const int levels_held = std::popcount(static_cast<unsigned>(marks_[slot] & (kInForeground | kInNear)));
    const float head_start = kMargin * static_cast<float>(levels_held);
    contenders_.push_back({priority, Distance(frame.poses[slot].position, query.origin) - head_start, slot});
    marks_[slot] |= kSettled;
  }
  std::ranges::sort(contenders_);
  for (const Contender& contender : contenders_) {
    Caps& left = places_left_[IndexOf(frame.columns.occupants[contender.slot].group)];
    if (left.foreground > 0) {
      --left.foreground;
      Add(foreground_, contender.slot);
    } else if (left.midground > 0 && (marks_[contender.slot] & kHeldInMidground) == 0) {
      --left.midground;
      Add(near_, contender.slot);
    }
  }
}

Radii Ranker::SeatNearest(const Grid& grid, Vec3 origin, Caps caps, float hint, bool any_floors) {
  const size_t places = size_t{caps.foreground} + caps.midground;
  const float first_radius =
      grid.Size() <= places ? kWholeWorld : std::max(hint, 0.0F) * 1.04F + 1.25F * kMargin;
  if (places == 0) return {-kInfinity, -kInfinity};

  for (float radius = std::min(first_radius, kWholeWorld);; radius *= 1.5F) {
    const bool has_all = Collect(grid, origin, radius);
    if (!has_all && count_ < places) continue;

    const float reach =
        has_all && count_ > 0 ? *std::max_element(distances_.data(), &distances_[count_]) : radius;
    chosen_count_ = 0;
    Radii radii{.foreground = Select(kInForeground, 0, caps.foreground, reach)};
    const size_t in_foreground = chosen_count_;
    radii.near =
        std::max(Select(kInNear, any_floors ? kHeldInMidground : 0, caps.midground, reach), radii.foreground);
    if (!has_all && radii.near + kMargin > radius) continue;

    for (size_t i = 0; i < chosen_count_; ++i)
      Add(i < in_foreground ? foreground_ : near_, slots_[chosen_[i]]);
    return radii;
  }
}

// Returns whether the whole grid is within the radius.
bool Ranker::Collect(const Grid& grid, Vec3 origin, float radius) {
  if (distances_.size() <= grid.Size()) {
    distances_.resize(2 * grid.Size() + 1);
    slots_.resize(distances_.size());
    bins_.resize(distances_.size());
    chosen_.resize(distances_.size());
  }
  size_t count = 0;
  size_t within = 0;
  const auto reach = static_cast<int64_t>(std::min(radius, kWholeWorld) * 1.0001F) + 1;
  grid.ForEachRunNear(origin, reach, [&](std::span<const Grid::Entry> run) {
    for (const auto& [position, slot] : run) {
      const float distance = Distance(position, origin);
      distances_[count] = distance;
      slots_[count] = slot;
      const auto inside = static_cast<size_t>(distance <= radius);
      within += inside;
      count += inside & static_cast<size_t>((marks_[slot] & kSettled) == 0);
    }
  });
  count_ = count;
  return within == grid.Size();
}

// Adds the best `places` of the candidates not yet chosen or barred, and returns the key of the worst of
// them.
float Ranker::Select(uint8_t incumbent_mark, uint8_t barred_mark, size_t places, float radius) {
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
  for (size_t i = 0; barred_mark != 0 && i < count; ++i) {
    if ((marks[slots[i]] & barred_mark) != 0) bins[i] = kTaken;
  }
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

}  // namespace throng
