// Streams the background to one client: a chain of the shard's deltas for each slice, with repairs for those
// it lost.
#pragma once

#include <cstdint>
#include <vector>

#include "common/base/inline_vector.h"
#include "common/base/prefetch.h"
#include "server/replication/encoding/delta_cache.h"
#include "server/replication/sending/book_offers.h"
#include "server/replication/sending/client_output.h"
#include "server/replication/sending/level_progress.h"

namespace throng {

// What all the senders of the background on one shard share.
struct BackgroundWorkspace {
  explicit BackgroundWorkspace(const GameTypes& game) : cache(game) {}

  DeltaCache cache;
  BitWriter pieces;
};

class BackgroundSender {
 public:
  explicit BackgroundSender(FrameNumber now) : next_sequence_(Wrap(now.value)) {}

  // `heard_up_to` is the newest frame of which the client has acknowledged anything. A piece sent a little
  // before that and still unacknowledged is lost. So there is no timer, and nothing is resent into a
  // blackout.
  void Acknowledge(Acks acks, FrameNumber heard_up_to, const StreamSender& stream);

  void OfferOdds(const std::shared_ptr<const SharedOdds>& odds, StreamSender& stream, FrameNumber now);

  void PrefetchPieces() const { PrefetchItems(in_flight_); }
  void PrefetchSlices() const { PrefetchItems(latest_); }
  void Send(FrameNumber now, int slowness, BackgroundWorkspace& workspace, const ClientOutput& output);

  // Nothing for a slice that has had no round. The chains are those of `now`, the last frame sent or a later
  // one.
  std::optional<LevelProgress> GetProgress(size_t slice, FrameNumber now, const SliceChains& chains) const;

 private:
  struct Latest {
    std::shared_ptr<const SliceDelta> delta;
    uint16_t count = 0;  // of the slice's deltas so far. It wraps.
  };

  // Frames are given by their low bits.
  struct Piece {
    std::shared_ptr<const SliceDelta> delta;
    uint16_t number = 0;
    uint16_t made_on = 0;
    uint16_t sent_on = 0;
    uint16_t sequence = 0;
    uint16_t part = 0;
    uint8_t slice = 0;
    uint8_t codebook = 0;
    uint8_t repairs = 0;
  };

  // What one call of Send works with.
  struct Batch {
    FrameNumber now;
    int slowness;
    DeltaCache& cache;
    BitWriter& pieces;
    const ClientOutput& output;
  };

  bool MaySend(const Batch& batch) const;
  bool AwaitsFirstDelta(size_t slice) const;
  bool AwaitsOldPiece(FrameNumber now) const;
  void Repair(const Batch& batch);
  void CatchUp(const Batch& batch, uint8_t slice);
  void AddDelta(const Batch& batch, uint8_t slice, int64_t link);
  void Write(const Batch& batch, const Piece& piece);
  void AddPiece(const Batch& batch, Piece piece);
  void Flush(const Batch& batch);

  // By slice.
  InlineVector<int64_t, 12> sent_;  // the newest link
  std::vector<Latest> latest_;

  size_t next_turn_ = 0;
  uint16_t next_sequence_;
  std::vector<Piece> in_flight_;
  std::vector<Piece> lost_;    // or not sent yet
  std::vector<Piece> copies_;  // of the last frame's repairs
  BookOffers<MotionOdds> odds_;
};

}  // namespace throng
