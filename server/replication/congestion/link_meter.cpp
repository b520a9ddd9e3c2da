#include "server/replication/congestion/link_meter.h"

#include <algorithm>
#include <utility>

#include "protocol/messages/unreliable_messages.h"

namespace throng {
namespace {

// Even the slowest link delivers something this often.
constexpr int kMaxGapFrames = 15;

}  // namespace

double LinkMeter::Count::KbitSince(const Count& earlier) const {
  const auto frames = static_cast<double>(std::max<int64_t>(frame - earlier.frame, 1));
  return static_cast<double>(bytes - earlier.bytes) * 8 / 1000 * kFramesPerSecond / frames;
}

void LinkMeter::NoteSent(FrameNumber now, uint32_t sent) {
  if (!stretch_) stretch_ = Stretch{{now, sent}};
  if (!stretch_->last_sent && now - stretch_->first_sent.frame >= kSampleFrames)
    stretch_->last_sent = Count{now, sent};
}

std::optional<LinkSample> LinkMeter::NoteReceipt(uint32_t received, FrameNumber heard_up_to,
                                                 FrameNumber now) {
  constexpr int kSpareBits = 32 - message::Receipt::kCountBits;
  received = received_ + (static_cast<int32_t>((received - received_) << kSpareBits) >> kSpareBits);
  if (std::exchange(received_, received) == received) return std::nullopt;
  if (stretch_) stretch_->had_gap |= FramesOfSilence(now) > kMaxGapFrames;
  received_on_ = now;
  if (!stretch_ || heard_up_to < stretch_->first_sent.frame || heard_up_to > now) return std::nullopt;

  Stretch& stretch = *stretch_;
  const Count heard{heard_up_to, received};
  stretch.least_round_trip = std::min(stretch.least_round_trip, now - heard_up_to);
  if (heard_up_to - stretch.first_sent.frame >= kSampleFrames / 2)
    stretch.round_trip = std::min(stretch.round_trip, now - heard_up_to);
  if (!stretch.first_heard) {
    stretch.first_heard = heard;
    stretch.first_heard_on = now;
    return std::nullopt;
  }
  // A link that overflows may lose all of the stretch's first frames.
  if (!stretch.last_sent || heard_up_to < stretch.last_sent->frame ||
      heard_up_to - stretch.first_heard->frame < kSampleFrames / 2)
    return std::nullopt;

  // A queue that grows spreads the arrivals over more frames than their sending took.
  const double sent_kbit = stretch.last_sent->KbitSince(stretch.first_sent);
  const LinkSample sample{
      .least_round_trip = stretch.least_round_trip,
      .round_trip = stretch.round_trip,
      .sent_kbit = sent_kbit,
      .delivered_kbit = Count{now, received}.KbitSince({stretch.first_heard_on, stretch.first_heard->bytes}),
      .delivery = std::min(heard.KbitSince(*stretch.first_heard) / std::max(sent_kbit, 1.0), 1.0),
      .had_gap = stretch.had_gap};
  stretch_.reset();
  return sample;
}

}  // namespace throng
