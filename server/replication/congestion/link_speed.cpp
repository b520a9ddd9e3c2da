#include "server/replication/congestion/link_speed.h"

#include <algorithm>
#include <cmath>

namespace throng {
namespace {

// A round trip this far above the path's own is long. One that differs by less than the second has not moved.
constexpr int kMaxQueueFrames = 7;
constexpr int kJitterFrames = 2;

// A long round trip that neither grows nor loses for this many samples is a longer path.
constexpr int kSamplesOfLongerPath = 10;

// As shares of what the path usually delivers. The first is a sign of overflow where there is a queue, and
// the second even where there is none, if it lasts.
constexpr double kOverflowDelivery = 0.93;
constexpr double kLossyDelivery = 0.7;
constexpr double kLossyDeliveryOfNarrowLink = 0.85;
constexpr int kLossySamples = 6;
constexpr int kLossySamplesOfNarrowLink = 2;

// So little is tried for overflow at once.
constexpr double kFloodedDelivery = 0.3;

// A full link is sent this share of what it carries, or the second while a deep queue drains.
constexpr double kBackOff = 0.85;
constexpr double kDrain = 0.6;
constexpr int kDeepQueueFrames = 20;

// The limit then rises by this much with each sample and, once the link has been clear for a while and has no
// queue at all, by this.
constexpr double kProbe = 1.04;
constexpr double kRecovery = 1.4;
constexpr int kSamplesOfProbing = 8;

// The limit stays near what the link has carried. Only after a while does it rise further, for a client that
// has no use for it.
constexpr double kMostOverDelivered = 1.25;
constexpr int kSamplesOfCaution = 24;

// Until then the limit is still below what the link carried.
constexpr int kSamplesOfTrial = 4;
constexpr int kSamplesOfProof = 3;
constexpr double kStillFull = 0.93;

// The expected delivery follows each sample by this share, but only a trial proves that the path loses more.
constexpr double kSmoothing = 0.1;

}  // namespace

void LinkSpeed::Run::Add(const LinkSample& sample) {
  ++count;
  delivery_sum += sample.delivery;
  most_delivered_kbit = std::max(most_delivered_kbit, sample.delivered_kbit);
}

void LinkSpeed::NoteReceipt(uint32_t received, FrameNumber heard_up_to, FrameNumber now) {
  if (const std::optional<LinkSample> sample = meter_.NoteReceipt(received, heard_up_to, now)) Judge(*sample);
}

int LinkSpeed::Allow(FrameNumber now, int max_kbit_per_second) {
  meter_.Start(now);
  if (limit_kbit_ >= max_kbit_per_second) limit_kbit_.reset();
  if (IsSilent(now)) return kSilentKbitPerSecond;
  return limit_kbit_ ? static_cast<int>(*limit_kbit_) : max_kbit_per_second;
}

void LinkSpeed::Judge(const LinkSample& sample) {
  base_round_trip_ = std::min(base_round_trip_, sample.least_round_trip);
  if (clear_samples_ >= kSamplesOfTrial) trial_.reset();
  if (Reverts(sample)) return;

  const bool has_queue = HasQueue(sample);
  const bool is_lossy =
      !sample.had_gap && sample.sent_kbit > kMinKbitPerSecond &&
      sample.delivery < (limit_kbit_ ? kLossyDeliveryOfNarrowLink : kLossyDelivery) * base_delivery_;
  if (is_lossy) {
    lossy_.Add(sample);
  } else if (!sample.had_gap) {
    lossy_ = {};
    if (!has_queue)
      base_delivery_ = std::max(std::lerp(base_delivery_, sample.delivery, kSmoothing), proved_delivery_);
  }

  if (has_queue && !sample.had_gap) {
    const bool is_deep = sample.round_trip - base_round_trip_ > kDeepQueueFrames;
    BackOff((is_deep ? kDrain : kBackOff) * sample.delivered_kbit / base_delivery_, sample, sample.delivery);
  } else if (lossy_.count >= (limit_kbit_ ? kLossySamplesOfNarrowLink : kLossySamples) ||
             (is_lossy && sample.delivery < kFloodedDelivery * base_delivery_)) {
    BackOff(kBackOff * lossy_.most_delivered_kbit, sample, lossy_.Delivery());
  } else if (limit_kbit_ && !has_queue) {
    limit_kbit_ = Raised(*limit_kbit_, sample);
  }
}

double LinkSpeed::Raised(double kbit, const LinkSample& sample) {
  const bool is_queueing = sample.round_trip > base_round_trip_ + kJitterFrames;
  const bool recovers = ++clear_samples_ > kSamplesOfProbing && !is_queueing;
  // A queue that has begun to grow is warning enough.
  const bool holds = is_queueing && kbit * base_delivery_ > sample.delivered_kbit;
  const double raised = holds ? kbit : kbit * (recovers ? kRecovery : kProbe);
  carried_kbit_ = std::max(carried_kbit_, sample.delivered_kbit);
  const double carried = kMostOverDelivered * carried_kbit_;
  const double at_last =
      sample.sent_kbit < kBackOff * kbit && sample.delivery > kOverflowDelivery * base_delivery_
          ? raised
          : carried / base_delivery_;
  const double proved = clear_samples_ > kSamplesOfCaution ? at_last : carried;
  // What arrives while a queue drains is what the link carries.
  return std::max({kbit, std::min(raised, proved), kBackOff * sample.delivered_kbit});
}

// Goes on with any trial. Returns whether it has failed, and is undone.
bool LinkSpeed::Reverts(const LinkSample& sample) {
  // A link that delivers as much as before is still full, and shows nothing of the path.
  if (!trial_ || sample.had_gap || sample.delivered_kbit > kStillFull * trial_->delivered_kbit_before)
    return false;
  const bool has_failed = HasFailed(*trial_, sample);
  if (has_failed) {
    limit_kbit_ = trial_->limit_before;
    base_round_trip_ = sample.least_round_trip;
    clear_samples_ = kSamplesOfProbing;
    lossy_ = {};
  }
  if (has_failed || trial_->since.count > 1) base_delivery_ = proved_delivery_ = trial_->since.Delivery();
  ++trial_->helped;
  if (has_failed) trial_.reset();
  return has_failed;
}

// It helps if the queue shrinks. Loss is the noisier sign, so halving it counts only without a long queue.
bool LinkSpeed::HasFailed(Trial& trial, const LinkSample& sample) const {
  trial.since.Add(sample);
  const bool had_queue = trial.round_trip_before > base_round_trip_ + kJitterFrames;
  const bool had_loss = trial.loss_before > 1 - kOverflowDelivery &&
                        trial.round_trip_before <= base_round_trip_ + kMaxQueueFrames;
  const bool has_shrunk = had_queue && sample.round_trip < trial.round_trip_before - kJitterFrames;
  const bool has_halved = had_loss && 1 - trial.since.Delivery() < trial.loss_before / 2;
  return !has_shrunk && !has_halved;
}

bool LinkSpeed::HasQueue(const LinkSample& sample) {
  const int64_t queue = sample.round_trip - base_round_trip_;
  const bool is_long = queue > kMaxQueueFrames;
  long_samples_ = is_long ? long_samples_ + 1 : 0;
  if (long_samples_ == 1) first_long_round_trip_ = sample.round_trip;

  // The more the path loses at random, the more a sample's delivery varies.
  const double least_delivery = std::max(kOverflowDelivery - (1 - base_delivery_), kLossyDelivery);
  const bool overflows =
      sample.sent_kbit > kMinKbitPerSecond && sample.delivery < least_delivery * base_delivery_;

  // A short buffer overflows before its queue is long.
  if (limit_kbit_) return is_long || (queue > kJitterFrames && overflows);
  if (long_samples_ > kSamplesOfLongerPath) base_round_trip_ = sample.round_trip;
  return is_long && (overflows || sample.round_trip > first_long_round_trip_ + kJitterFrames);
}

void LinkSpeed::BackOff(double kbit, const LinkSample& sample, double delivery) {
  carried_kbit_ = std::max(trial_ ? carried_kbit_ : 0, sample.delivered_kbit);
  // Until the lower rates have proved themselves, a failure undoes them all.
  const int helped = trial_ ? trial_->helped : 0;
  const bool is_proved = !trial_ || helped >= kSamplesOfProof;
  trial_ = Trial{is_proved ? limit_kbit_ : trial_->limit_before, sample.delivered_kbit, sample.round_trip,
                 1 - delivery, trial_ || !limit_kbit_ ? helped : kSamplesOfProof};
  limit_kbit_ = std::max<double>(kbit, kMinKbitPerSecond);
  lossy_ = {};
  clear_samples_ = 0;
}

}  // namespace throng
