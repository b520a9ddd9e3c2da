// A client's copy of the world. It merges what the three levels and the stream say into one set of actors.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "client/events.h"
#include "client/interpolation/interpolator.h"
#include "client/replica/actor.h"
#include "common/game/game_definition.h"
#include "common/movement/attachment.h"
#include "common/values/edit.h"
#include "protocol/background/slice.h"
#include "protocol/snapshots/snapshot_codec.h"

namespace throng {

// What one level said about one slot on one frame.
struct StateUpdate {
  Slot slot = 0;
  Level level{};
  FrameNumber frame;
  const ActorState* state = nullptr;
  Words words;
  bool is_at_rest = false;  // as all of its slice is
};

inline StateUpdate StateUpdateOf(const Snapshot& snapshot, size_t member, Level level, FrameNumber frame) {
  return {snapshot.members[member].slot, level, frame, &snapshot.members[member].state,
          snapshot.WordsOf(member)};
}

void ReportTags(ActorId actor, const TagSet& from, const TagSet& to, std::vector<ClientEvent>& events);

class Replica {
 public:
  Replica(const GameDefinition& game, Interpolator& interpolator, std::vector<ClientEvent>& events)
      : game_(game), interpolator_(interpolator), events_(events) {}

  // The stream alone decides which actors exist. Each of these returns false if it contradicts itself.
  // An added actor stays hidden until it has an update at its type's minimum level. Updates from before
  // `since` are of someone else.
  bool Add(ActorId id, TypeId type, FrameNumber since);
  bool Remove(ActorId id);
  bool ExpectOwned(ActorId id);  // before it is added
  bool Apply(const PackedEdit& edit);
  void ForgetExpected() { expected_.clear(); }

  // These two ignore an actor that it does not have.
  void Attach(ActorId id, const Attachment& attachment);
  void Reveal(ActorId id, bool is_revealed);
  const std::map<ActorId, Attachment>& Attachments() const { return attachments_; }
  const std::set<ActorId>& RevealedActors() const { return revealed_; }

  // The teleports of a predicted pawn are reported when they reach the prediction, not from here.
  void SetPredicted(ActorId pawn) { predicted_ = pawn; }

  // For an actor about to be removed that never reached its minimum level.
  void ShowBriefly(ActorId id);

  // Takes whatever is newer than what the replica has. An update of another of the slot's occupants is
  // ignored.
  void Apply(const StateUpdate& update);
  void Apply(const Snapshot& snapshot, Level level, FrameNumber frame);
  void Apply(const SliceContents& contents, size_t first_slot, size_t first_row, size_t end_row);

  // Moves the actor to the update's level, with the update's values. Returns who it was, if anyone.
  ActorId Place(const StateUpdate& update);

  // To its minimum level, for an actor that no near level lists any more.
  void Demote(ActorId id);

  const Actor* Find(ActorId id) const;
  const Actor* FindEvenHidden(ActorId id) const;
  std::vector<ActorId> IdsEvenHidden() const;
  std::optional<Value> Read(ActorId id, PropertyId property) const;
  // Nothing if the actor's level does not carry them.
  std::optional<Amount> ReadAttribute(ActorId id, AttributeId attribute) const;
  std::optional<TagSet> ReadTags(ActorId id) const;

  // Of a near actor, in a game with montages. Nothing while its two levels' words are from different frames.
  std::optional<MontageWords> ReadMontage(const Actor& actor) const;

  // The actors whose montage words have changed since the last call.
  std::vector<ActorId> TakeMontageChanges() { return std::exchange(montage_changes_, {}); }

  // Clears the references in the value to actors that this client does not have.
  void ForgetAbsent(Value& value) const;
  void ForEach(const std::function<void(const Actor&)>& visit) const;
  PerLevel<size_t> Counts() const { return counts_; }
  size_t HiddenCount() const { return hidden_; }

 private:
  // Its elements, or nothing while it has its default.
  using StreamedValue = std::optional<std::vector<Packed>>;

  struct Entry {
    Actor actor;
    bool shown = false;
    FrameNumber since;
    PerLevel<FrameNumber> words_frame;
  };

  std::span<Word> WordsOf(const Entry& entry) {
    return std::span(words_).subspan(entry.actor.id.slot * stride_, stride_);
  }
  Words WordsOf(const Entry& entry) const {
    return Words(words_).subspan(entry.actor.id.slot * stride_, stride_);
  }

  Entry* EntryOf(ActorId id) {
    return id && id.slot < entries_.size() && entries_[id.slot].actor.id == id ? &entries_[id.slot] : nullptr;
  }
  Entry* SubjectOf(const StateUpdate& update);
  void Expect(size_t slot) const;
  void ApplyPose(Entry& entry, const StateUpdate& update, const ActorType& type);
  void ApplyWords(Entry& entry, const StateUpdate& update, const Layout& layout);
  void ChangeWords(Entry& entry, Level level, FrameNumber frame, Words sighted);
  Level MinimumOf(const Actor& actor) const { return game_.Type(actor.type).minimum_level; }
  void Change(Entry& entry, PropertyId property, Words sighted);
  void ChangeWord(Entry& entry, size_t index, Words sighted);
  void Show(Entry& entry, Level level);
  void SetLevel(Actor& actor, Level level);

  const GameDefinition& game_;
  Interpolator& interpolator_;
  std::vector<ClientEvent>& events_;
  // By slot. An actor's streamed values are there, by column, once any has been edited.
  std::vector<Entry> entries_;
  std::vector<Word> words_;
  std::vector<std::vector<StreamedValue>> streamed_;
  size_t stride_ = 0;

  std::vector<ActorId> montage_changes_;
  std::set<ActorId> expected_;
  std::map<ActorId, Attachment> attachments_;
  std::set<ActorId> revealed_;
  ActorId predicted_;
  PerLevel<size_t> counts_;
  size_t hidden_ = 0;
};

}  // namespace throng
