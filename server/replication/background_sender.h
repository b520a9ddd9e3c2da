// Streams the background to one client: copies of the shared slice codes, with repairs for those it lost.
#pragma once

#include <cstdint>
#include <vector>

#include "protocol/state_messages.h"
#include "server/replication/coded_frame.h"
#include "server/replication/outlet.h"
#include "server/replication/prefetch.h"

namespace throng {

class BackgroundSender {
 public:
  explicit BackgroundSender(FrameNumber now) : next_sequence_(Wrap(now.value)) {}

  // `heard_up_to` is the newest frame of which the client has acknowledged anything. A piece sent a little
  // before that and still unacknowledged is lost. So there is no timer, and nothing is resent into a
  // blackout.
  void Acknowledge(Acks acks, FrameNumber heard_up_to);

  void Send(FrameNumber now, const SliceChains& chains, BitWriter& scratch, const Outlet& outlet);

  void PrefetchProgress() const {
    Prefetch<Progress>(slices_);
    Prefetch<Piece>(in_flight_);
  }

 private:
  static constexpr int64_t kNone = -1;

  struct Progress {
    int64_t sent = kNone;      // the newest link sent; kNone calls for a keyframe
    int64_t keyframe = kNone;  // the link of the last keyframe sent
  };

  struct Piece {
    std::shared_ptr<const SliceLink> keyframe;  // which may take longer to deliver than the ring keeps it
    int64_t link = 0;
    FrameNumber sent_on;
    uint16_t sequence = 0;
    uint8_t slice = 0;
    uint8_t part = 0;
  };

  // What one call of Send works with.
  struct Batch {
    FrameNumber now;
    const SliceChains& chains;
    BitWriter& pieces;
    const Outlet& outlet;
  };

  bool MaySend(const Batch& batch) const;
  void Repair(const Batch& batch, const Piece& piece);
  void CatchUp(const Batch& batch, uint8_t slice);
  void AddCode(const Batch& batch, Piece piece);
  void AddPiece(const Batch& batch, Piece piece);
  void Flush(const Batch& batch);

  std::vector<Progress> slices_;
  size_t next_turn_ = 0;
  uint16_t next_sequence_;
  std::vector<Piece> in_flight_;
  std::vector<Piece> lost_;  // or not sent yet
};

}  // namespace throng
