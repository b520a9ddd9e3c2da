#include "server/world/property_store.h"

#include <algorithm>
#include <utility>

namespace throng {

PropertyStore::PropertyStore(const GameTypes& game) : game_(game) {
  for (const ActorType& type : game.types) {
    words_.resize(std::max(words_.size(), type.layout.words.size()));
    streamed_.resize(std::max(streamed_.size(), type.layout.streamed.size()));
    std::vector<Elements>& defaults = defaults_.emplace_back();
    for (const PropertyId property : type.layout.streamed) defaults.emplace_back(type.Property(property));
  }
}

void PropertyStore::Open(Slot slot, TypeId type, FrameNumber now) {
  const Layout& layout = game_.Type(type).layout;
  for (size_t i = 0; i < layout.words.size(); ++i) SetWord(slot, i, layout.words[i].initial, now);
}

void PropertyStore::Close(ActorId actor, FrameNumber now) {
  if (const auto edited = edited_.extract(actor)) Publish(actor, edited.mapped(), now);
  for (LiveColumn<SharedElements>& column : streamed_) {
    if (column[actor.slot]) column.Edit(actor.slot).reset();
  }
}

void PropertyStore::SetWord(Slot slot, size_t column, Word word, FrameNumber now) {
  words_[column].Edit(slot) = word;
  words_changed_.Edit(slot) = now;
}

const Elements& PropertyStore::ElementsOf(Slot slot, TypeId type, const PropertyDefinition& property) const {
  const SharedElements& written = streamed_[property.column][slot];
  return written ? *written : defaults_[IndexOf(type)][property.column];
}

void PropertyStore::Apply(ActorId actor, const Occupant& occupant, const PropertyDefinition& property,
                          const Edit& edit, FrameNumber now) {
  const Elements& current = ElementsOf(actor.slot, occupant.type, property);
  if (current.Changed() == now) {
    // It was made on this frame, so no Frame has it yet.
    std::const_pointer_cast<Elements>(streamed_[property.column][actor.slot])->Apply(property, edit, now);
    return;
  }
  auto next = std::make_shared<Elements>(current);
  next->Apply(property, edit, now);
  if (next->Changed() != now) return;
  streamed_[property.column].Edit(actor.slot) = std::move(next);
  edited_.emplace(actor, occupant);
}

std::vector<Notice> PropertyStore::Publish(Frame& frame) {
  for (const auto& [actor, occupant] : std::exchange(edited_, {})) Publish(actor, occupant, frame.number);
  frame.columns.words_changed = words_changed_.Publish();
  for (LiveColumn<Word>& column : words_) frame.columns.words.push_back(column.Publish());
  for (LiveColumn<SharedElements>& column : streamed_) frame.streamed.push_back(column.Publish());
  return std::exchange(notices_, {});
}

// Each client gets one message for the actor, so it never sees half of a frame's edits.
void PropertyStore::Publish(ActorId actor, const Occupant& occupant, FrameNumber now) {
  const ActorType& type = game_.Type(occupant.type);
  event::Edited for_owner;
  event::Edited for_others;
  event::Edited for_audience;
  for (const PropertyId id : type.layout.streamed) {
    const PropertyDefinition& property = type.Property(id);
    const Elements& elements = ElementsOf(actor.slot, occupant.type, property);
    if (elements.Changed() != now) continue;
    event::Edited& edited = property.visible_to == VisibleTo::kAudience ? for_audience : for_owner;
    edited.edits.push_back({actor, id, PackEdit(property, elements.Since(now - 1))});
    if (property.visible_to == VisibleTo::kEveryone) for_others.edits.push_back(for_owner.edits.back());
  }
  if (!for_audience.edits.empty()) {
    static const auto nobody = std::make_shared<const std::vector<PlayerId>>();
    notices_.push_back({{.foreground_of = actor, .members = nobody}, std::move(for_audience)});
  }
  const bool has_secret = occupant.owner && for_owner.edits.size() > for_others.edits.size();
  if (has_secret) notices_.push_back({Recipients::Only(occupant.owner), std::move(for_owner)});
  if (for_others.edits.empty()) return;
  notices_.push_back(
      {Recipients::ForegroundOf(actor, has_secret ? occupant.owner : PlayerId{}), std::move(for_others)});
}

}  // namespace throng
