// What one client sees of the world, and how far it has been told.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "server/base/histogram.h"
#include "server/replication/congestion/background_pace.h"
#include "server/replication/congestion/link_speed.h"
#include "server/replication/encoding/event_index.h"
#include "server/replication/encoding/value_cache.h"
#include "server/replication/handover.h"
#include "server/replication/ranking/ranker.h"
#include "server/replication/ranking/view_rules.h"
#include "server/replication/sending/background_sender.h"
#include "server/replication/sending/snapshot_sender.h"
#include "server/replication/sending/stream_sender.h"
#include "server/replication/view_report.h"

namespace throng {

// What all the views of one shard share. No part of it carries over from one view to the next.
struct ViewWorkspace {
  ViewWorkspace(const GameTypes& definition, Transport& sink)
      : game(definition),
        transport(sink),
        values(definition),
        foreground(definition, Level::kForeground),
        midground(definition, Level::kMidground),
        background(definition) {}

  const GameTypes& game;
  Transport& transport;
  bool has_audience_properties = std::ranges::any_of(
      game.types, [](const ActorType& type) { return type.layout.has_audience_properties; });

  ValueCache values;
  Ranker ranker;
  std::vector<Caps> caps;
  std::vector<PriorityActor> priority_actors;
  SnapshotWorkspace foreground;
  SnapshotWorkspace midground;
  BackgroundWorkspace background;
  StateEncoder encoder;
  std::vector<uint8_t> chunk;
  std::vector<uint32_t> notices;
  std::vector<ActorId> revealed;

  ChannelBytes sent{};
  PerLevel<Histogram> ages;
  bool sheds_load = false;
};

// It holds nearly all that it uses inside itself, and so cannot move.
class View {
 public:
  // Begins at `frame`, of which `roster` lists the actors. It hears the notices from frame `entered` on.
  // Views with different `stagger`s do their periodic work on different frames.
  View(const Arrival& arrival, FrameNumber entered, Vec3 origin, uint32_t stagger, const Frame& frame,
       std::span<const StreamMessage> roster);
  View(const View&) = delete;
  View& operator=(const View&) = delete;
  ~View() = default;

  std::optional<PeerId> Peer() const { return peer_; }
  bool Receives(FrameNumber frame) const { return frame >= entered_ && frame < succeeded_; }

  // Its connection is lost. It goes on hearing and ranking, and keeps what the player must not miss.
  void Suspend();
  // The player has resumed on this frame, with another view.
  void EndBefore(FrameNumber frame) { succeeded_ = frame; }
  // After a Send. Returns false if it has yet to hear or to inherit something.
  bool HandOver(Handover& handover);

  // Just before a Send.
  void Acknowledge(const message::Receipt& receipt);

  // The view is ranked anew on the next tick.
  void Change(const RelevancyChange& change, Author author);

  // Takes every frame's events, in order.
  void Receive(EventIndex& event_index, const Frame& newest, ViewWorkspace& workspace);

  void Send(const CodedFrame& coded, ViewWorkspace& workspace);

  // For the Send on this frame: first the view itself, without reading it, and later what it points to.
  void PrefetchFor(FrameNumber now) const;
  void PrefetchListsFor(FrameNumber now) const;

  // After a Send.
  std::optional<StreamMark> MakeMark() const {
    return has_begun_ ? std::optional(StreamMark{last_sent_, stream_.Pushed()}) : std::nullopt;
  }
  bool HasPassed(const StreamMark& mark) const { return stream_.Acknowledged() >= mark.position; }
  Vec3 GetOrigin() const { return origin_; }

  // After all that it has heard.
  void Append(StreamMessage message) { heard_.push_back({std::move(message)}); }

  bool IsTooSlow() const { return stream_.IsHopeless(last_sent_); }

  // After a Send: how far behind each level is known to be. The slices take turns for the background.
  void SampleAges(const CodedFrame& coded, size_t turn, PerLevel<Histogram>& ages) const;

  ViewReport Report(std::shared_ptr<const CodedFrame> coded) const;

 private:
  // What a notice's actor must be, once the view has been ranked, for the client to get the notice.
  enum class Proviso : uint8_t { kNone, kInReachOrGone, kInReach };

  struct Pending {
    StreamMessage message;
    Keep keep = Keep::kNever;
    bool reliable = true;
    Proviso proviso = Proviso::kNone;
    Level reach = Level::kForeground;
    ActorId actor;
  };

  // Of a resumed view, until its predecessor has handed over.
  struct Inheritance {
    Arrival::Resume resume;
    size_t after_roster = 0;  // among what it has heard
    std::vector<RelevancyChange> orders;
  };

  bool Inherit();
  void Listen(const CodedFrame& coded, ViewWorkspace& workspace);
  void PushToStream(StreamMessage message, FrameNumber now, bool is_needed);
  const Membership& MembersOf(Level level) const {
    return (level == Level::kMidground ? midground_ : foreground_).GetMembership();
  }

  void Own(ActorId actor);
  void ReceiveSpawn(const event::Spawned& spawn, const GameTypes& game);
  void FindNotices(const EventIndex& event_index, const Frame& newest, std::vector<uint32_t>& found);
  void ReceiveNotices(EventIndex& event_index, const Frame& newest, ViewWorkspace& workspace);
  bool IsInRange(const Recipients& recipients, const Frame& frame) const;
  bool TakesAudienceEdit(const Recipients& recipients);
  void UpdateReveals(const Frame& frame, ViewWorkspace& workspace);
  void PassOn(const Frame& frame);
  void ReceiveDestroys(const EventIndex& event_index);
  void OfferCodes(const CodedFrame& coded, const ViewWorkspace& workspace);
  bool IsDue(FrameNumber now, int period) const;
  Vec3 FindOrigin(const CodedFrame& coded);
  bool NeedsRanking(const CodedFrame& coded);
  void Rank(const CodedFrame& coded, ViewWorkspace& workspace);
  void Promote(const Frame& frame, Slot slot, ValueCache& values);
  void Demote(const Frame& frame, Slot slot, const GameTypes& game);
  void SendUnreliable(const ClientOutput& output);
  void SendState(const CodedFrame& coded, bool midground_due, ViewWorkspace& workspace,
                 const ClientOutput& output);

  // In the order of how often they are used. First on every frame:
  PlayerId player_;
  ActorId pawn_;
  std::optional<PeerId> peer_;  // none while the player is suspended
  uint32_t stagger_;
  bool has_begun_ = false;
  bool rules_changed_ = false;
  bool must_rank_ = true;  // on the next frame, tick or not
  bool joining_ = true;    // until the first ranking

  FrameNumber entered_;
  FrameNumber opened_;
  FrameNumber succeeded_ = kMaxFrame;
  std::unique_ptr<Inheritance> inheritance_;
  FrameNumber last_sent_;
  ByteBudget budget_;
  LinkSpeed link_;

  std::vector<FollowedRun> followed_;  // executions whose end it has yet to hear

  // Spawned since the last ranking: those that it would have put in the foreground, and those that only a
  // new one can tell.
  std::vector<Slot> newcomers_;
  std::vector<Slot> hopefuls_;

  std::vector<Pending> heard_;  // since the last Send
  StreamSender stream_;
  std::vector<StreamMessage> unreliable_;
  int64_t needs_ = 0;  // the stream position that the foreground's members depend on

  BackgroundPace pace_;
  BackgroundSender background_;
  InlineVector<Slot, 56> foreground_members_;
  SnapshotSender foreground_;

  // On every tick:
  InlineVector<Slot, 560> midground_members_;
  SnapshotSender midground_;
  ViewRules rules_;

  // Of the last ranking.
  FrameNumber ranked_on_;
  ViewSettings ranked_with_;
  Vec3 origin_;
  float jump_distance_ = 0;  // a move of the origin that calls for a new one

  // And for a ranking:
  InlineVector<Radii, 4> radii_;
  InlineVector<Slot, 4> owned_;

  // The last actors with arrays to leave the foreground, and the frame up to which the client has their
  // values.
  std::vector<std::pair<ActorId, FrameNumber>> departed_;
  std::vector<ActorId> revealed_;  // whose properties for their audiences the client has
  KeptMessages kept_;              // only its counts, while the stream holds the messages
};

}  // namespace throng
