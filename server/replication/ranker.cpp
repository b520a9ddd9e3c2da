// Takes the keys of the actors within a little more than the last radius, and counts them against a cut that
// it moves until exactly the places are filled. If that circle turns out too small to be sure, it grows and
// the work is repeated.
//
// All that it knows of an actor is kept by place in the grid, so the loops over a block's lanes become vector
// code, and only those who change level are handled one by one.
#include "server/replication/ranker.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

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

size_t CountUpTo(std::span<const std::array<int32_t, kLanes>> keys, int32_t cut) {
  std::array<int32_t, kLanes> above{};
  for (const auto& block : keys) {
#pragma GCC unroll 8
    for (size_t lane = 0; lane < kLanes; ++lane) above[lane] += block[lane] > cut ? 1 : 0;
  }
  size_t count = keys.size() * kLanes;
  for (const int32_t lane : above) count -= lane;
  return count;
}

}  // namespace

const Ranking& Ranker::Rank(const Frame& frame, const RankQuery& query) {
  const RankingIndex& index = *(index_ = &frame.index);
  marks_.assign(index.slots.size() + kLanes, 0);
  uint8_t* const marks = marks_.data();
  const uint16_t* const places = index.places.data();
  for (const Slot slot : query.members.midground) marks[places[slot]] = kWasIn.midground;
  for (const Slot slot : query.members.foreground) marks[places[slot]] |= kWasIn.foreground;
  for (const Level level : kNearLevels) ranking_.changes[level].joined.clear();
  for (const Level level : kNearLevels) {
    for (const Slot slot : index.floors[level]) Seat(places[slot], kSeats[level]);
  }
  for (const Slot slot : query.owned) Seat(places[slot], kSeats.foreground);

  places_left_.assign(query.caps.begin(), query.caps.end());
  SeatFavourites(frame, query);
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
  return ranking_;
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
void Ranker::SeatFavourites(const Frame& frame, const RankQuery& query) {
  contenders_.clear();
  for (const auto [slot, priority] : query.favourites) {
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
float Ranker::SeatNearest(const Contest& contest, float hint) {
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
bool Ranker::Collect(const Contest& contest, float radius) {
  const std::span<const Grid::Block> blocks = contest.grid.Blocks();
  blocks_.clear();
  uint32_t next = 0;
  contest.grid.ForEachRunNear(
      contest.origin, static_cast<int64_t>(radius * 1.0001F) + 1, [&](uint32_t first, uint32_t end) {
        for (next = std::max<uint32_t>(next, first / kLanes); next * kLanes < end; ++next)
          blocks_.push_back(next);
      });
  if (keys_.size() < blocks_.size()) keys_.resize(blocks_.size());

  const Vec3 origin = contest.origin;
  const int32_t incumbent = kWasIn[contest.level];
  const int32_t barred = kIsIn[contest.level] | kSettled;
  const uint8_t* const marks = &marks_[contest.first_place];
  Keys* out = keys_.data();
  for (const uint32_t index : blocks_) {
    const Grid::Block& block = blocks[index];
    Keys marked;
    Keys keys;
    for (size_t lane = 0; lane < kLanes; ++lane) marked[lane] = marks[index * kLanes + lane];
    for (size_t lane = 0; lane < kLanes; ++lane) {
      const int32_t key = KeyOf(Distance({block.x[lane], block.y[lane], block.z[lane]}, origin)) -
                          ((marked[lane] & incumbent) != 0 ? kHeadStart : 0);
      keys[lane] = (marked[lane] & barred) != 0 ? kBarred : key;
    }
    *out++ = keys;
  }
  for (size_t place = contest.grid.Size(); place < next * kLanes; ++place) out[-1][place % kLanes] = kBarred;
  return blocks_.size() == blocks.size();
}

// Nothing if too few keys are within the limit. Those that tie with the cut and lose are barred.
std::optional<int32_t> Ranker::FindCut(const Contest& contest, int32_t guess, int32_t limit) {
  const std::span<Keys> keys = std::span(keys_).first(blocks_.size());
  // The cut is above `low` and at most `high`.
  int64_t low = -kHeadStart - 1;
  int64_t high = limit;
  size_t decided = 0;
  int64_t cut = std::min(guess, limit);
  for (int round = 0; round < kMaxCounts && cut > low; ++round) {
    const size_t count = CountUpTo(keys, static_cast<int32_t>(cut));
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
  for (size_t i = 0; i < keys.size(); ++i) {
    for (size_t lane = 0; lane < kLanes; ++lane) {
      int32_t& key = keys[i][lane];
      if (static_cast<uint64_t>(key - low - 1) < static_cast<uint64_t>(high - low))
        undecided_.emplace_back(key * int64_t{1 << 16} + contest.grid.Slots()[blocks_[i] * kLanes + lane],
                                &key);
    }
  }
  if (decided + undecided_.size() < contest.places) return std::nullopt;
  const auto last = undecided_.begin() + static_cast<ptrdiff_t>(contest.places - decided) - 1;
  std::ranges::nth_element(undecided_, last);
  for (auto loser = std::next(last); loser != undecided_.end(); ++loser) *loser->second = kBarred;
  return *last->second;
}

// Returns the worst key that won.
int32_t Ranker::SeatUpTo(const Contest& contest, int32_t cut) {
  const uint8_t seat = kSeats[contest.level];
  Keys worst;
  worst.fill(-kHeadStart);
  for (size_t i = 0; i < blocks_.size(); ++i) {
    const Keys keys = keys_[i];
    std::array<uint8_t, kLanes> seats;
    for (size_t lane = 0; lane < kLanes; ++lane) seats[lane] = keys[lane] > cut ? 0 : seat;
    for (size_t lane = 0; lane < kLanes; ++lane)
      worst[lane] = std::max(worst[lane], keys[lane] > cut ? -kHeadStart : keys[lane]);
    Seat(contest.first_place + blocks_[i] * kLanes, std::bit_cast<uint64_t>(seats));
  }
  return std::ranges::max(worst);
}

void Ranker::FindLeavers(Level level, std::span<const Slot> members) {
  std::vector<uint16_t>& left = ranking_.changes[level].left;
  left.resize(members.size());
  const uint8_t* const marks = marks_.data();
  const uint16_t* const places = index_->places.data();
  const uint8_t stays = kIsIn[level];
  uint16_t* out = left.data();
  for (size_t i = 0; i < members.size(); ++i) {
    *out = static_cast<uint16_t>(i);
    out += (marks[places[members[i]]] & stays) == 0 ? 1 : 0;
  }
  left.resize(out - left.data());
}

}  // namespace throng
