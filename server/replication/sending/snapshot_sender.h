// Streams one near level to one client, as deltas against snapshots that the client has acknowledged. On a
// link that seldom loses, the midground's baseline may instead be one that is still on its way.
#pragma once

#include <cstdint>
#include <span>

#include "protocol/messages/unreliable_messages.h"
#include "server/replication/encoding/record_cache.h"
#include "server/replication/ranking/membership.h"
#include "server/replication/sending/book_offers.h"
#include "server/replication/sending/client_output.h"
#include "server/replication/sending/level_progress.h"

namespace throng {

// What all the senders of one level on one shard share.
struct SnapshotWorkspace {
  SnapshotWorkspace(const GameTypes& game, Level level)
      : cache(game, level), writer(game, kMaxStateBodyBytes) {}

  RecordCache cache;
  SnapshotWriter writer;
  std::vector<Departure> scratch;
  VelocitySpans spans{};
  Codebook default_codebook;
};

class SnapshotSender {
 public:
  // While nothing changes, an empty snapshot this often keeps the baseline young. Both levels pick the
  // same frames for it, and so share a datagram.
  static constexpr int kKeepAliveFrames = 16;

  // Without a baseline a snapshot is full, and about six times as long. The next waits this long, or for the
  // foreground's round trip if that is shorter. So a client that has no baseline is never sent more for it.
  static constexpr PerLevel<int> kFramesPerFullSnapshot{.midground = 32, .foreground = 8};

  SnapshotSender(Level level, Membership::Room& members, FrameNumber now)
      : level_(level),
        membership_(members),
        newest_(now - 1),
        oldest_usable_(now),
        last_full_(now - kHistoryFrames) {}

  const Membership& GetMembership() const { return membership_; }
  void Change(const MemberChange& change, FrameNumber now, SnapshotWorkspace& workspace) {
    membership_.Change(change, now, std::max(oldest_usable_, now - kHistoryFrames), workspace.scratch);
    workspace.cache.NoteJoiners(change.joined);
  }

  // Frames that were not sent are ignored.
  void Acknowledge(Acks acks, const StreamSender& stream);

  // The first is for the foreground's Lead, and goes as soon as that is known. Later ones follow this level's
  // own lead, once two calls agree on its class.
  void OfferFirstCodebook(const CodedFrame& coded, int round_trip, StreamSender& stream);
  void OfferCodebook(const CodedFrame& coded, StreamSender& stream);

  // `round_trip` is the foreground's Lead.
  void Send(FrameNumber now, int round_trip, std::optional<uint16_t> needs, SnapshotWorkspace& workspace,
            const ClientOutput& output);

  // The later parts of a midground snapshot wait for a narrow link.
  void SendHeldParts(const ClientOutput& output);

  LevelProgress GetProgress() const;

  // Whether the last snapshot to arrive is too old for a delta or soon will be, and no other can be on its
  // way.
  bool IsBaselineAging(FrameNumber now, int round_trip) const;

  FrameNumber NewestSent() const { return newest_; }

  // How old the newest acknowledged snapshot was on the last turn, in frames, or 0 if there was none.
  int Lead() const { return lead_; }

 private:
  Baseline ChooseBaseline(FrameNumber now, const VelocitySpans& spans);
  int FindLeadOnItsWay(FrameNumber now);
  size_t ClassFor(int acknowledged_lead) const;
  uint8_t& LeadOn(FrameNumber frame) { return leads_[static_cast<size_t>(frame.value) % leads_.size()]; }
  void RecordSent(FrameNumber now);

  Level level_;
  uint8_t lead_ = 0;
  uint8_t lead_class_ = 0;  // of the codebook that it wants
  uint8_t last_lead_class_ = 0;
  int8_t trust_ = 0;  // above 0 if most baselines have lately been on their way
  BookOffers<Codebook> codebooks_;
  Membership membership_;
  std::vector<std::vector<uint8_t>> held_parts_;
  FrameNumber newest_;         // that was sent
  FrameNumber oldest_usable_;  // as a baseline or its older partner
  FrameNumber last_news_;      // the last snapshot that was not quiet
  FrameNumber last_turn_;      // to send, quiet or not
  FrameNumber last_full_;

  // Bit i stands for frame newest_ - i.
  uint64_t sent_ = 0;
  uint64_t acknowledged_ = 0;

  std::array<uint8_t, kHistoryFrames / 2> leads_{};  // of the last snapshots, by frame
};

}  // namespace throng
