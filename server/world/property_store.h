// The values of all actors' properties, in columns, and the notices that tell clients of the streamed ones.
#pragma once

#include <map>
#include <vector>

#include "common/base/prefetch.h"
#include "server/frame/events.h"
#include "server/frame/frame.h"

namespace throng {

class PropertyStore {
 public:
  explicit PropertyStore(const GameTypes& game);

  // Gives the slot its type's defaults.
  void Open(Slot slot, TypeId type, FrameNumber now);

  // What the actor was written on its last frame is still told.
  void Close(ActorId actor, FrameNumber now);

  Word WordAt(Slot slot, size_t column) const { return words_[column][slot]; }
  void PrefetchWord(Slot slot, size_t column) const { Prefetch(&words_[column][slot]); }
  void SetWord(Slot slot, size_t column, Word word, FrameNumber now);

  // Of a property that is streamed.
  const Elements& ElementsOf(Slot slot, TypeId type, const PropertyDefinition& property) const;
  void Apply(ActorId actor, const Occupant& occupant, const PropertyDefinition& property, const Edit& edit,
             FrameNumber now);

  // Fills in the frame's columns, and returns the notices of its edits. Those for an audience have an empty
  // list of members.
  std::vector<Notice> Publish(Frame& frame);

 private:
  void Publish(ActorId actor, const Occupant& occupant, FrameNumber now);

  const GameTypes& game_;
  LiveColumn<FrameNumber> words_changed_;
  std::vector<LiveColumn<Word>> words_;
  std::vector<LiveColumn<SharedElements>> streamed_;
  std::vector<std::vector<Elements>> defaults_;  // by type and column
  std::map<ActorId, Occupant> edited_;           // on this frame
  std::vector<Notice> notices_;
};

}  // namespace throng
