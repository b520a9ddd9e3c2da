// Streams one near level to one client, as deltas against snapshots that the client has acknowledged.
#pragma once

#include <cstdint>
#include <span>

#include "protocol/state_messages.h"
#include "server/replication/level_progress.h"
#include "server/replication/membership.h"
#include "server/replication/outlet.h"
#include "server/replication/record_cache.h"

namespace throng {

// What all the senders of one level on one shard share.
struct SnapshotWorkspace {
  SnapshotWorkspace(const GameDefinition& game, Level level)
      : cache(game, level), writer(game, kMaxStateBodyBytes) {}

  RecordCache cache;
  SnapshotWriter writer;
  std::vector<Departure> scratch;
  VelocitySpans spans{};
};

class SnapshotSender {
 public:
  // While nothing changes, an empty snapshot this often keeps the baseline young. Both levels pick the
  // same frames for it, and so share a datagram.
  static constexpr int kKeepAliveFrames = 16;

  SnapshotSender(Level level, Membership::Room& members, FrameNumber now)
      : level_(level), membership_(members), newest_(now - 1), oldest_usable_(now) {}

  const Membership& GetMembership() const { return membership_; }
  void Change(const MemberChange& change, FrameNumber now, SnapshotWorkspace& workspace) {
    membership_.Change(change, now, std::max(oldest_usable_, now - kHistoryFrames), workspace.scratch);
    workspace.cache.NoteJoiners(change.joined);
  }

  // Frames that were not sent are ignored.
  void Acknowledge(Acks acks);

  // `header` gives the fields that do not depend on the baseline.
  void Send(FrameNumber now, message::Snapshot header, const Codebook& codebook, SnapshotWorkspace& workspace,
            const Outlet& outlet);

  // The later parts of a midground snapshot wait for a narrow link.
  void SendHeldParts(const Outlet& outlet);

  LevelProgress GetProgress() const;

 private:
  Baseline ChooseBaseline(FrameNumber now, const VelocitySpans& spans);
  void RecordSent(FrameNumber now);

  Level level_;
  Membership membership_;
  std::vector<std::vector<uint8_t>> held_parts_;
  FrameNumber newest_;         // that was sent
  FrameNumber oldest_usable_;  // as a baseline or its older partner
  FrameNumber last_news_;      // the last snapshot that was not quiet
  FrameNumber last_turn_;      // to send, quiet or not

  // Bit i stands for frame newest_ - i.
  uint64_t sent_ = 0;
  uint64_t acknowledged_ = 0;
};

}  // namespace throng
