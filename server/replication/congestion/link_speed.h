// Finds how much a client's link carries. A queue or heavy loss may mean that the link is full, so it is sent
// less. If that relieves neither, they are the path's own: the rate goes back, and they are expected from
// then on.
#pragma once

#include <cstdint>
#include <optional>

#include "server/replication/congestion/link_meter.h"

namespace throng {

class LinkSpeed {
 public:
  static constexpr int kMinKbitPerSecond = 48;

  // A client that has reported nothing new for this long is silent. It gets no state, and a trickle of the
  // stream.
  static constexpr int kSilentFrames = kFramesPerSecond;
  static constexpr int kSilentKbitPerSecond = 24;

  // As for LinkMeter.
  void NoteSent(FrameNumber now, uint32_t sent) { meter_.NoteSent(now, sent); }
  void NoteReceipt(uint32_t received, FrameNumber heard_up_to, FrameNumber now);

  // Before each frame is sent. Returns the rate to send at, in kbit/s.
  int Allow(FrameNumber now, int max_kbit_per_second);

  bool IsNarrow() const { return limit_kbit_.has_value(); }
  bool IsSilent(FrameNumber now) const { return meter_.FramesOfSilence(now) > kSilentFrames; }

 private:
  // Samples in a row.
  struct Run {
    int count = 0;
    double delivery_sum = 0;
    double most_delivered_kbit = 0;

    void Add(const LinkSample& sample);
    double Delivery() const { return delivery_sum / count; }
  };

  // A lower rate, until it is known whether it helps.
  struct Trial {
    std::optional<double> limit_before;
    double delivered_kbit_before = 0;
    int64_t round_trip_before = 0;
    double loss_before = 0;
    int helped = 0;  // samples, with those of the trials that it follows on
    Run since;
  };

  void Judge(const LinkSample& sample);
  double Raised(double kbit, const LinkSample& sample);
  bool Reverts(const LinkSample& sample);
  bool HasFailed(Trial& trial, const LinkSample& sample) const;
  bool HasQueue(const LinkSample& sample);
  void BackOff(double kbit, const LinkSample& sample, double delivery);

  LinkMeter meter_;
  std::optional<double> limit_kbit_;
  std::optional<Trial> trial_;
  double carried_kbit_ = 0;  // the most since the link was last found full

  // Of the path when it is not full.
  int64_t base_round_trip_ = INT32_MAX;
  double base_delivery_ = 1;
  double proved_delivery_ = 1;  // by the last trial

  Run lossy_;
  int clear_samples_ = 0;
  int long_samples_ = 0;
  int64_t first_long_round_trip_ = 0;
};

}  // namespace throng
