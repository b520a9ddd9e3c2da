// Takes the keys of the actors within a little more than the last radius, and counts them against a cut that
// it moves until exactly the places are filled. If that circle turns out too small to be sure, it grows and
// the work is repeated.
//
// All that it knows of an actor is kept by place in the grid, so the loops over a block's lanes become vector
// code, and only those who change level are handled one by one.
#include "server/replication/ranking/ranker.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

#include "common/base/simd_dispatch.h"

namespace throng {
namespace {

constexpr size_t kLanes = Grid::kLanes;

// An actor's marks: where it was, two bits higher where it is now, and whether that was settled without
// regard to its distance.
constexpr PerLevel<uint8_t> kWasIn{.midground = 1, .foreground = 2};
constexpr PerLevel<uint8_t> kIsIn{.midground = 4, .foreground = 8};
constexpr PerLevel<uint8_t> kSeats{.midground = 4, .foreground = 4 | 8};
constexpr uint8_t kSettled = 16;
constexpr uint64_t kEachLane = 0x0101'0101'0101'0101;

constexpr int32_t kBarred = INT32_MAX;
constexpr int kMaxCounts = 8;

constexpr auto kMargin = static_cast<float>(kHysteresis);
constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kWholeWorld = 4.0F * kWorldExtent;

// Each of these loops is flat, over whole vectors, and sure of what it aliases. That makes it vector code.
constexpr size_t kVectorBytes = 64;
size_t Whole(size_t count) { return (count + kVectorBytes - 1) / kVectorBytes * kVectorBytes; }

void TakeKeys(const Grid::Block& block, Vec3 origin, int32_t* __restrict keys) {
  for (size_t lane = 0; lane < kLanes; ++lane)
    keys[lane] = KeyOf(Distance({block.x[lane], block.y[lane], block.z[lane]}, origin));
}

void ApplyMarks(const uint8_t* __restrict marks, int32_t* __restrict keys, size_t count, Level level) {
  const int32_t incumbent = kWasIn[level];
  const int32_t barred = kIsIn[level] | kSettled;
  for (size_t i = 0; i < Whole(count); ++i) {
    const int32_t key = keys[i] - ((marks[i] & incumbent) != 0 ? kHeadStart : 0);
    keys[i] = (marks[i] & barred) != 0 ? kBarred : key;
  }
}

size_t CountUpTo(const int32_t* keys, size_t count, int32_t cut) {
  uint32_t above = 0;
  for (size_t i = 0; i < Whole(count); ++i) above += keys[i] > cut ? 1 : 0;
  return Whole(count) - above;
}

// Returns the worst key that won.
int32_t MarkWinners(const int32_t* __restrict keys, uint8_t* __restrict marks, size_t count, int32_t cut,
                    uint8_t seat) {
  for (size_t i = 0; i < Whole(count); ++i) marks[i] = keys[i] > cut ? 0 : seat;
  // A loser's margin wraps, and is above any winner's.
  uint32_t margin = static_cast<uint32_t>(cut) + kHeadStart;
  for (size_t i = 0; i < Whole(count); ++i) margin = std::min(margin, static_cast<uint32_t>(cut) - keys[i]);
  return static_cast<int32_t>(cut - margin);
}

}  // namespace

const Ranking& Ranker::Rank(const Frame& frame, const RankQuery& query) {
  RunWide([&] { SeatAll(frame, query); });
  return ranking_;
}

void Ranker::SeatAll(const Frame& frame, const RankQuery& query) {
  const RankingIndex& index = *(index_ = &frame.index);
  marks_.assign(index.slots.size() + kLanes, 0);
  uint8_t* const marks = marks_.data();
  const uint16_t* const places = index.places.data();
#pragma GCC unroll 4
  for (const Slot slot : query.members.midground) marks[places[slot]] = kWasIn.midground;
  for (const Slot slot : query.members.foreground) marks[places[slot]] |= kWasIn.foreground;
  for (const Level level : kNearLevels) ranking_.changes[level].joined.clear();
  for (const Level level : kNearLevels) {
    for (const Slot slot : index.floors[level]) Seat(places[slot], kSeats[level]);
  }
  for (const Slot slot : query.owned) Seat(places[slot], kSeats.foreground);

  places_left_.assign(query.caps.begin(), query.caps.end());
  PlacePrioritised(frame, query);
  ranking_.radii.resize(index.grids.size());
  for (size_t group = 0, first = 0; group < index.grids.size(); first += index.grids[group++].Size()) {
    const Grid& grid = index.grids[group];
    const Radii hint = group < query.hints.size() ? query.hints[group] : Radii{};
    const auto [foreground, midground] = places_left_[group];
    const float inner =
        SeatNearest({grid, first, query.origin, Level::kForeground, foreground}, hint.foreground);
    const float outer = SeatNearest({grid, first, query.origin, Level::kMidground, midground}, hint.near);
    ranking_.radii[group] = {inner, std::max(inner, outer)};
  }
  for (const Level level : kNearLevels) FindLeavers(level, query.members[level]);
}

// Adds a byte of marks to each of eight places, and notes who has joined a level by that.
void Ranker::Seat(size_t place, uint64_t marks) {
  uint64_t before = 0;
  std::memcpy(&before, &marks_[place], sizeof before);
  const uint64_t after = before | marks;
  std::memcpy(&marks_[place], &after, sizeof after);
  for (uint64_t joins = (marks & ~before) >> 2 & ~before & 3 * kEachLane; joins != 0; joins &= joins - 1) {
    const int bit = std::countr_zero(joins);
    ranking_.changes[bit % 8 == 0 ? Level::kMidground : Level::kForeground].joined.push_back(
        index_->slots[place + bit / 8]);
  }
}

// Distance breaks ties. Those for whom no place is left go to the background: a priority lifts no cap.
void Ranker::PlacePrioritised(const Frame& frame, const RankQuery& query) {
  contenders_.clear();
  for (const auto [slot, priority] : query.priority_actors) {
    uint8_t& marks = marks_[index_->places[slot]];
    if ((marks & (kSettled | kIsIn.foreground)) != 0) continue;
    const int levels_held = std::popcount(marks & 3U);
    contenders_.push_back(
        {priority, KeyOf(Distance(frame.poses[slot].position, query.origin)) - kHeadStart * levels_held,
         slot});
    marks |= kSettled;
  }
  std::ranges::sort(contenders_);
  for (const Contender& contender : contenders_) {
    Caps& left = places_left_[IndexOf(frame.columns.occupants[contender.slot].group)];
    const size_t place = index_->places[contender.slot];
    if (left.foreground > 0) {
      --left.foreground;
      Seat(place, kSeats.foreground);
    } else if (left.midground > 0 && (marks_[place] & kIsIn.midground) == 0) {
      --left.midground;
      Seat(place, kSeats.midground);
    }
  }
}

// Returns the level's radius.
float Ranker::SeatNearest(const RankOrder& contest, float hint) {
  if (contest.places == 0) return -kInfinity;
  if (contest.grid.Size() == 0) return kInfinity;
  const float guess = std::clamp(hint, 0.0F, kWholeWorld);
  for (float radius = guess * (contest.level == Level::kForeground ? 1.1F : 1.03F) + 1.25F * kMargin;;
       radius *= 1.5F) {
    // Whoever is outside the circle has a key above the limit.
    const bool has_all = Collect(contest, std::min(radius, kWholeWorld));
    const int32_t limit = has_all ? kBarred - 1 : KeyOf(radius) - kHeadStart - 1;
    if (const std::optional<int32_t> cut = FindCut(contest, KeyOf(guess), limit))
      return 2.0F * static_cast<float>(SeatUpTo(contest, *cut));
    if (!has_all) continue;
    SeatUpTo(contest, limit);
    return kInfinity;
  }
}

// Returns whether that is the whole grid.
bool Ranker::Collect(const RankOrder& contest, float radius) {
  const std::span<const Grid::Block> blocks = contest.grid.Blocks();
  blocks_.clear();
  uint32_t next = 0;
  contest.grid.ForEachRunNear(
      contest.origin, static_cast<int64_t>(radius * 1.0001F) + 1, [&](uint32_t first, uint32_t end) {
        for (next = std::max<uint32_t>(next, first / kLanes); next * kLanes < end; ++next)
          blocks_.push_back(next);
      });
  candidates_ = blocks_.size() * kLanes;
  keys_.resize(std::max(keys_.size(), Whole(candidates_)));
  near_marks_.resize(keys_.size());

  const Vec3 origin = contest.origin;
  const uint8_t* const marks = &marks_[contest.first_place];
  int32_t* const keys = keys_.data();
  uint8_t* const near_marks = near_marks_.data();
  for (size_t lane = 0; const uint32_t index : blocks_) {
    TakeKeys(blocks[index], origin, keys + lane);
    std::memcpy(near_marks + lane, marks + index * kLanes, kLanes);
    lane += kLanes;
  }
  const size_t padding = next * kLanes - std::min(contest.grid.Size(), next * kLanes);
  std::fill(near_marks + candidates_ - padding, near_marks + Whole(candidates_), kSettled);
  std::fill(keys + candidates_, keys + Whole(candidates_), 0);
  ApplyMarks(near_marks, keys, candidates_, contest.level);
  return blocks_.size() == blocks.size();
}

// Nothing if too few keys are within the limit. Those that tie with the cut and lose are barred.
std::optional<int32_t> Ranker::FindCut(const RankOrder& contest, int32_t guess, int32_t limit) {
  // The cut is above `low` and at most `high`.
  int64_t low = -kHeadStart - 1;
  int64_t high = limit;
  size_t decided = 0;
  int64_t cut = std::min(guess, limit);
  for (int round = 0; round < kMaxCounts && cut > low; ++round) {
    const size_t count = CountUpTo(keys_.data(), candidates_, static_cast<int32_t>(cut));
    if (count == contest.places) return static_cast<int32_t>(cut);
    if (count < contest.places) decided = count;
    (count < contest.places ? low : high) = cut;
    // As if the crowd were even.
    const float growth = std::sqrt(static_cast<float>(contest.places) / (static_cast<float>(count) + 0.01F));
    cut = static_cast<int64_t>(static_cast<float>(cut + kHeadStart) * growth) - kHeadStart;
    if (cut <= low || cut >= high) cut = high == limit ? high : (low + high) / 2;
  }
  if (low >= limit) return std::nullopt;

  undecided_.clear();
  for (size_t i = 0; i < candidates_; ++i) {
    int32_t& key = keys_[i];
    if (static_cast<uint64_t>(key - low - 1) < static_cast<uint64_t>(high - low))
      undecided_.emplace_back(
          key * int64_t{1 << 16} + contest.grid.Slots()[blocks_[i / kLanes] * kLanes + i % kLanes], &key);
  }
  if (decided + undecided_.size() < contest.places) return std::nullopt;
  const auto last = undecided_.begin() + static_cast<ptrdiff_t>(contest.places - decided) - 1;
  std::ranges::nth_element(undecided_, last);
  for (auto loser = std::next(last); loser != undecided_.end(); ++loser) *loser->second = kBarred;
  return *last->second;
}

// Returns the worst key that won.
int32_t Ranker::SeatUpTo(const RankOrder& contest, int32_t cut) {
  const int32_t worst =
      MarkWinners(keys_.data(), near_marks_.data(), candidates_, cut, kSeats[contest.level]);
  for (const uint8_t* seats = near_marks_.data(); const uint32_t index : blocks_) {
    uint64_t marks = 0;
    std::memcpy(&marks, seats, sizeof marks);
    Seat(contest.first_place + index * kLanes, marks);
    seats += kLanes;
  }
  return worst;
}

void Ranker::FindLeavers(Level level, std::span<const Slot> members) {
  std::vector<uint16_t>& left = ranking_.changes[level].left;
  left.resize(members.size());
  const uint8_t* const marks = marks_.data();
  const uint16_t* const places = index_->places.data();
  const uint8_t stays = kIsIn[level];
  uint16_t* out = left.data();
#pragma GCC unroll 4
  for (size_t i = 0; i < members.size(); ++i) {
    *out = static_cast<uint16_t>(i);
    out += (marks[places[members[i]]] & stays) == 0 ? 1 : 0;
  }
  left.resize(out - left.data());
}

}  // namespace throng
