// Decodes the three state channels into the replica, and decides when actors change level.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "client/replica/background_receiver.h"
#include "client/replica/replica.h"
#include "client/replica/snapshot_receiver.h"
#include "protocol/transport/transport.h"

namespace throng {

class StateReceiver {
 public:
  StateReceiver(const GameTypes& game, Replica& replica, FrameNumber first_frame, bool decode);

  // For a new connection's: it goes on from the levels that the last one had reached.
  void Succeed(const StateReceiver& earlier);

  // Each returns false if what it was given is malformed.
  bool Receive(Level level, Bytes bytes, int64_t stream_position);
  bool AddCodes(Level level, Bytes codes);

  // For an actor that the stream has just named: its state may have come first.
  void CatchUp(Slot slot);

  // Moves actors to the levels of the newest snapshots for which the stream has come far enough.
  void UpdateLevels(int64_t stream_position);

  FrameNumber NewestFrame() const { return newest_frame_; }
  const PerLevel<FrameNumber>& NewestByLevel() const { return newest_by_level_; }
  FrameNumber PlacedFrame() const { return placed_frame_.value_or(FrameNumber{}); }
  size_t SlicesAmongFirst(size_t slices) const { return background_.CountAmongFirst(slices); }
  bool HasEveryLevel(size_t slices) const { return placed_frame_ && SlicesAmongFirst(slices) == slices; }
  PerLevel<Acks> GetAcks() const {
    return {background_.GetAcks(), midground_.GetAcks(), foreground_.GetAcks()};
  }
  PerLevel<double> UpdatesReceived() const;
  const BitCounts& Counts() const { return counts_; }
  // How many frames apart the background's updates are meant to come.
  int BackgroundInterval() const { return kFramesPerUpdate.background << slowness_; }

 private:
  bool ReceiveSnapshot(Level level, Bytes bytes, int64_t stream_position);
  void RefreshFromBackground(Slot slot);
  void PlaceAll(const SnapshotReceiver::Entry& foreground, const SnapshotReceiver::Entry& midground);

  Replica& replica_;

  FrameNumber newest_frame_;
  PerLevel<FrameNumber> newest_by_level_{{-1}, {-1}, {-1}};
  BitCounts counts_;
  int slowness_ = 0;
  SnapshotReceiver foreground_;
  SnapshotReceiver midground_;
  BackgroundReceiver background_;

  std::optional<FrameNumber> placed_frame_;
  bool actors_added_ = false;
  PerLevel<double> earlier_updates_;
  PerLevel<std::vector<Slot>> placed_slots_;  // what the near levels listed when they were last applied
  std::vector<ActorId> near_actors_;
  std::vector<ActorId> placed_;  // the same, by slot
  std::vector<ActorId> before_;
};

}  // namespace throng
