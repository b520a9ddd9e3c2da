// Decides when ENet sends one peer's reliable commands again. Left alone it doubles each wait, so that a few
// unlucky losses stall the stream for many seconds and then end the connection. It also goes by the wall
// clock, which libthrong cannot replace. Here the wait stays about a round trip, and a window bounds the
// rate.
#pragma once

#include <enet/enet.h>

#include <cstdint>
#include <utility>

#include "common/base/time.h"

namespace throng {

class EnetResends {
 public:
  // Adjust is called this often.
  static constexpr Duration kInterval = std::chrono::milliseconds(100);

  void Pace(int kbit_per_second) { kbit_per_second_ = static_cast<uint32_t>(kbit_per_second); }
  size_t TakeResentBytes() { return std::exchange(resent_bytes_, 0); }
  void NoteDatagram() { was_heard_ = true; }

  // Just before ENet sends. An address that is not proved may be a victim's, so its waits go on doubling
  // unless something comes from it.
  void Adjust(ENetPeer& peer, uint32_t enet_time, bool is_proved);

 private:
  static constexpr uint32_t kMaxFirstRoundTripMs = 3000;

  void BoundRoundTrip(ENetPeer& peer);

  uint32_t kbit_per_second_ = 0;  // with none, ENet's own window stays
  uint32_t round_trip_ms_ = kMaxFirstRoundTripMs;
  uint32_t variance_ms_ = kMaxFirstRoundTripMs / 8;
  uint32_t adjusted_at_ = 0;
  uint32_t resent_bytes_ = 0;
  bool was_heard_ = false;  // since the last Adjust
};

}  // namespace throng
