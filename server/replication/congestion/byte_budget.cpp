#include "server/replication/congestion/byte_budget.h"

#include <algorithm>
#include <utility>

namespace throng {
namespace {

// The stream comes first, because a client that falls behind on it is lost.
constexpr std::array kByUrgency{Channel::kEvents, Channel::kForeground, Channel::kMidground,
                                Channel::kBackground};
// The stream may take half. Of the rest, the background needs most to keep every actor moving at its
// slowest.
constexpr PerLevel<int64_t> kSixteenths{.background = 9, .midground = 3, .foreground = 4};
// Once it can get no slower, the foreground gives way. So does the midground, while the background is late
// or, as in a join, far behind at any rate.
constexpr PerLevel<int64_t> kSixteenthsAtSlowest{.background = 10, .midground = 4, .foreground = 2};
constexpr PerLevel<int64_t> kSixteenthsWhenLate{.background = 11, .midground = 3, .foreground = 2};
constexpr int64_t kLateFrames = 8;
constexpr int64_t kFarBehindFrames = int64_t{2} * kFramesPerSecond;

constexpr int64_t kBurstFrames = 2;
constexpr int64_t kWaitingFrames = 6;

// A line counts as clear with this much on it, and with more if it carries over 200 kbit/s.
constexpr int64_t kLeastClearLineBytes = 300;
constexpr int64_t kFrameOfTightLink = 420;

}  // namespace

void ByteBudget::Refill(int64_t frames, int kbit_per_second, bool is_narrow) {
  const int64_t per_frame = int64_t{kbit_per_second} * 1000 / 8 / kFramesPerSecond;
  const int64_t income = per_frame * std::min(frames, kBurstFrames);
  kbit_per_second_ = kbit_per_second;
  is_narrow_ = is_narrow;
  clear_line_bytes_ = kLeastClearLineBytes + std::max<int64_t>(2 * (per_frame - kFrameOfTightLink), 0);
  datagram_bytes_ = packet_bytes_ = 0;
  on_line_ = is_narrow ? std::max<int64_t>(on_line_ - income, 0) : 0;

  // While the background waits for the line it keeps its credit, and after a while it goes before the
  // midground.
  frames_waited_ = std::exchange(is_background_waiting_, false) ? frames_waited_ + frames : 0;
  const int64_t most_kept = per_frame * (frames_waited_ > 0 ? kWaitingFrames : kBurstFrames);
  const auto most_of = [&](Channel channel) {
    return channel == Channel::kBackground ? most_kept : per_frame * kBurstFrames;
  };
  for (const Channel channel : kByUrgency)
    balances_[IndexOf(channel)] = std::min(balances_[IndexOf(channel)], most_of(channel));
  // A debt that resends ran up at a higher rate would take too long to pay at this one.
  balances_[IndexOf(Channel::kEvents)] = std::max(balances_[IndexOf(Channel::kEvents)],
                                                  -per_frame * kFramesPerSecond - int64_t{kMaxDatagramBytes});

  int64_t spare = 0;
  const auto offer = [&](Channel channel, int64_t own) {
    int64_t& balance = balances_[IndexOf(channel)];
    const int64_t offered = balance + own + spare;
    balance = std::min(offered, most_of(channel));
    spare = offered - balance;
  };
  offer(Channel::kEvents, income / 2);
  const int64_t for_state = income - income / 2 + std::exchange(spare, 0);

  const bool is_late = frames_waited_ >= (is_background_slowest_ ? kLateFrames : kFarBehindFrames);
  const PerLevel<int64_t>& in_time = is_background_slowest_ ? kSixteenthsAtSlowest : kSixteenths;
  const PerLevel<int64_t>& sixteenths = is_late ? kSixteenthsWhenLate : in_time;
  const int64_t for_foreground = for_state * sixteenths.foreground / 16;
  const int64_t for_midground = for_state * sixteenths.midground / 16;
  const int64_t for_background = for_state - for_foreground - for_midground;
  offer(Channel::kForeground, for_foreground);
  offer(Channel::kMidground, for_midground);
  background_.offered += static_cast<uint32_t>(for_background + spare);
  offer(Channel::kBackground, for_background);
  is_background_starved_ = is_narrow && frames_waited_ >= kBurstFrames &&
                           balances_[IndexOf(Channel::kBackground)] > per_frame * kBurstFrames;
  // What the far levels leave goes round again.
  for (const Channel channel : kByUrgency) offer(channel, 0);
  // State from frames that the shard skipped is never sent, but their events still are.
  balances_[IndexOf(Channel::kEvents)] += per_frame * std::max<int64_t>(frames - kBurstFrames, 0);
}

}  // namespace throng
