#include "server/replication/link_speed.h"

#include <algorithm>
#include <utility>

#include "server/replication/byte_budget.h"

namespace throng {
namespace {

// Even the slowest link delivers something this often.
constexpr int kMaxGapFrames = 15;

// A full link is sent this share of what it delivered, so that its queue drains.
constexpr double kBackOff = 0.85;

// The limit then rises by this much in each window and, once the link has been clear for a while, by this.
constexpr double kProbe = 1.04;
constexpr double kRecovery = 1.4;
constexpr int kWindowsOfProbing = 10;

// A delay that backing off does not shorten in this many windows, after a round trip, is the path's own.
constexpr int kMaxStubbornWindows = 3;

// A change of path looks like a queue for up to two windows. After those a queue grows on, or overflows.
constexpr int kWindowsOfChange = 2;
constexpr int kMaxPlateauFrames = 2;
constexpr double kFullDelivery = 0.93;
constexpr int kWindowsOfPlateau = 10;

}  // namespace

void LinkSpeed::Hear(uint32_t received, FrameNumber heard_up_to, FrameNumber now) {
  if (!window_) return;
  if (std::exchange(received_, received) != received) {
    window_->had_gap |= now - std::exchange(received_on_, now) > kMaxGapFrames;
  }
  if (heard_up_to > heard_up_to_ && heard_up_to <= now) {
    heard_up_to_ = heard_up_to;
    window_->round_trip = std::min(window_->round_trip, now - heard_up_to);
  }
}

int LinkSpeed::Allow(FrameNumber now, uint32_t sent, int max_kbit_per_second) {
  if (!window_) heard_up_to_ = now;
  if (!window_ || now - window_->start >= kWindowFrames) {
    if (window_) Judge(*window_, now, sent);
    window_ = {now, sent, received_};
  }
  if (limit_kbit_ >= max_kbit_per_second) limit_kbit_.reset();
  return limit_kbit_ ? static_cast<int>(*limit_kbit_) : max_kbit_per_second;
}

void LinkSpeed::Judge(const Window& window, FrameNumber now, uint32_t sent) {
  const double delivered = received_ - window.received;
  const double bytes_per_frame =
      delivered / static_cast<double>(now - window.start) + ByteBudget::kDatagramOverhead;
  const double kbit = bytes_per_frame * kFramesPerSecond * 8 / 1000;
  const double delivery = delivered / std::max(sent - window.sent, 1U);
  const bool is_steady = !window.had_gap && now - received_on_ <= kMaxGapFrames;
  const bool has_queue = window.round_trip != kUnknown && HasQueue(window.round_trip, delivery);

  // One window may be short only because a burst is still on its way.
  const bool is_lossy = is_steady && sent != window.sent && delivery < kMinDelivery;
  const std::optional<double> before =
      std::exchange(lossy_kbit_, is_lossy ? std::optional(kbit) : std::nullopt);

  lossy_windows_ = is_lossy ? lossy_windows_ + 1 : 0;
  if (is_steady && (has_queue || lossy_windows_ > (limit_kbit_ ? 1 : kWindowsOfChange))) {
    limit_kbit_ = std::max<double>(kBackOff * std::max(kbit, before.value_or(0)), kMinKbitPerSecond);
    clear_windows_ = 0;
  } else if (limit_kbit_ && !has_queue && !is_lossy) {
    *limit_kbit_ *= ++clear_windows_ > kWindowsOfProbing ? kRecovery : kProbe;
  }
}

bool LinkSpeed::HasQueue(int64_t round_trip, double delivery) {
  const bool is_long = round_trip - base_round_trip_ > kMaxQueueFrames;
  const bool has_shrunk = round_trip < std::exchange(last_round_trip_, round_trip) - 1;
  long_windows_ = is_long ? long_windows_ + 1 : 0;
  if (long_windows_ <= kWindowsOfChange) plateau_ = round_trip;
  // While more is sent than arrives, a queue cannot shrink.
  stubborn_windows_ = is_long && !has_shrunk && limit_kbit_ && !lossy_kbit_ ? stubborn_windows_ + 1 : 0;
  if (round_trip < base_round_trip_ ||
      stubborn_windows_ >= kMaxStubbornWindows + round_trip / kWindowFrames ||
      (!limit_kbit_ && long_windows_ > kWindowsOfPlateau)) {
    if (is_long) clear_windows_ = kWindowsOfProbing;
    base_round_trip_ = round_trip;
    return false;
  }
  // A short buffer overflows before its queue is long.
  if (limit_kbit_)
    return is_long || (round_trip > base_round_trip_ + kMaxPlateauFrames && delivery < kFullDelivery);
  // Older baselines make longer snapshots, so deliveries lag for one window more.
  return long_windows_ > kWindowsOfChange + 1 &&
         (round_trip > plateau_ + kMaxPlateauFrames || delivery < kFullDelivery);
}

}  // namespace throng
