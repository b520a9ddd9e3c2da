#include "server/replication/encoding/value_cache.h"

#include <algorithm>

namespace throng {

StreamMessage ValueCache::Since(const Frame& frame, Slot slot, FrameNumber known) {
  const ActorType& type = game_.Type(frame.columns.occupants[slot].type);
  const auto for_each_news = [&](const auto& visit) {
    for (size_t column = 0; column < type.layout.streamed.size(); ++column) {
      const SharedElements& elements = frame.streamed[column][slot];
      const PropertyId id = type.layout.streamed[column];
      if (elements && elements->Changed() > known && !type.Property(id).owner_only) visit(id, *elements);
    }
  };
  FrameNumber changed = known;
  for_each_news(
      [&](PropertyId, const Elements& elements) { changed = std::max(changed, elements.Changed()); });
  if (changed == known) return nullptr;

  const auto encode = [&] {
    message::Edits news;
    for_each_news([&](PropertyId id, const Elements& elements) {
      news.edits.push_back({frame.IdAt(slot), id, PackEdit(type.Property(id), elements.Since(known))});
    });
    return Share(news);
  };
  if (known != Elements::kBeforeSpawn) return encode();
  if (slot >= entries_.size()) entries_.resize(slot + 1U);
  Entry& entry = entries_[slot];
  if (!entry.message || entry.changed != changed) entry = {changed, encode()};
  return entry.message;
}

}  // namespace throng
