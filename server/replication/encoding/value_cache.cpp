#include "server/replication/encoding/value_cache.h"

#include <algorithm>

namespace throng {

void ValueCache::ForEachChange(const Frame& frame, Slot slot, FrameNumber known, VisibleTo viewers,
                               const auto& visit) const {
  const ActorType& type = game_.Type(frame.columns.occupants[slot].type);
  for (size_t column = 0; column < type.layout.streamed.size(); ++column) {
    const SharedElements& elements = frame.streamed[column][slot];
    const PropertyId id = type.layout.streamed[column];
    if (elements && elements->Changed() > known && type.Property(id).visible_to == viewers)
      visit(id, *elements);
  }
}

StreamMessage ValueCache::Encode(const Frame& frame, Slot slot, FrameNumber known, VisibleTo viewers) const {
  const ActorType& type = game_.Type(frame.columns.occupants[slot].type);
  message::Edits news;
  ForEachChange(frame, slot, known, viewers, [&](PropertyId id, const Elements& elements) {
    news.edits.push_back({frame.IdAt(slot), id, PackEdit(type.Property(id), elements.Since(known))});
  });
  return news.edits.empty() ? nullptr : Share(news);
}

StreamMessage ValueCache::Since(const Frame& frame, Slot slot, FrameNumber known) {
  FrameNumber changed = known;
  ForEachChange(frame, slot, known, VisibleTo::kEveryone, [&](PropertyId, const Elements& elements) {
    changed = std::max(changed, elements.Changed());
  });
  if (changed == known) return nullptr;
  if (known != Elements::kBeforeSpawn) return Encode(frame, slot, known, VisibleTo::kEveryone);

  if (slot >= entries_.size()) entries_.resize(slot + 1U);
  Entry& entry = entries_[slot];
  if (!entry.message || entry.changed != changed)
    entry = {changed, Encode(frame, slot, known, VisibleTo::kEveryone)};
  return entry.message;
}

StreamMessage ValueCache::Private(const Frame& frame, Slot slot, VisibleTo viewers) const {
  return Encode(frame, slot, Elements::kBeforeSpawn, viewers);
}

}  // namespace throng
