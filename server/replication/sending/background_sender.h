// Streams the background to one client: copies of the shared slice codes, with repairs for those it lost.
#pragma once

#include <cstdint>
#include <vector>

#include "common/base/inline_vector.h"
#include "common/base/prefetch.h"
#include "protocol/messages/unreliable_messages.h"
#include "server/replication/encoding/coded_frame.h"
#include "server/replication/sending/client_output.h"
#include "server/replication/sending/level_progress.h"

namespace throng {

class BackgroundSender {
 public:
  explicit BackgroundSender(FrameNumber now) : next_sequence_(Wrap(now.value)) {}

  // `heard_up_to` is the newest frame of which the client has acknowledged anything. A piece sent a little
  // before that and still unacknowledged is lost. So there is no timer, and nothing is resent into a
  // blackout.
  void Acknowledge(Acks acks, FrameNumber heard_up_to);

  void PrefetchPieces() const { PrefetchItems(in_flight_); }
  void Send(FrameNumber now, const SliceChains& chains, BitWriter& scratch, const ClientOutput& output);

  // Nothing for a slice that has had no round. The chains are those of `now`, the last frame sent or a later
  // one.
  std::optional<LevelProgress> GetProgress(size_t slice, FrameNumber now, const SliceChains& chains) const;

 private:
  static constexpr int64_t kNone = -1;

  // The last that was sent of a slice. It may take longer to deliver than the ring keeps it.
  struct Keyframe {
    int64_t link = kNone;
    std::shared_ptr<const SliceLink> codes;  // until all its parts have arrived
    size_t parts_missing = 0;
    int64_t held_before = kNone;  // the link at which the client waits for it
  };

  struct Piece {
    int64_t link = 0;
    uint16_t sent_on = 0;  // the frame's low bits
    uint16_t sequence = 0;
    uint16_t part = 0;
    uint8_t slice = 0;
    bool keyframe = false;
    uint8_t repairs = 0;
  };

  // What one call of Send works with.
  struct Batch {
    FrameNumber now;
    const SliceChains& chains;
    BitWriter& pieces;
    const ClientOutput& output;
  };

  int64_t HeldLink(size_t slice) const;
  bool MaySend(const Batch& batch) const;
  void Repair(const Batch& batch, Piece piece);
  void SendCopies(const Batch& batch);
  void CatchUp(const Batch& batch, uint8_t slice);
  Bytes CodeOf(const Batch& batch, const Piece& piece) const;
  void AddCode(const Batch& batch, Piece piece);
  void AddPiece(const Batch& batch, Piece piece, bool is_copy = false);
  void Flush(const Batch& batch);

  // By slice. The newest link sent; kNone calls for a keyframe.
  InlineVector<int64_t, 12> sent_;
  std::vector<Keyframe> keyframes_;
  size_t keyframes_missing_ = 0;

  size_t next_turn_ = 0;
  uint16_t next_sequence_;
  std::vector<Piece> in_flight_;
  std::vector<Piece> lost_;    // or not sent yet
  std::vector<Piece> copies_;  // of the last frame's repairs
};

}  // namespace throng
