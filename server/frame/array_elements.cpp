#include "server/frame/array_elements.h"

namespace throng {

void Elements::Apply(const ValueType& type, const Edit& edit, FrameNumber now) {
  const size_t length = edit.LengthAfter(size_);
  if (length != size_) changed_ = now;
  chunks_.resize((length + kChunkElements - 1) / kChunkElements);
  edit.ForEachWrite(type, size_, [&](size_t index, const Packed& value) {
    if (index >= size_ || (*this)[index] != value) Set(index, value, now);
  });
  size_ = length;
}

void Elements::Follow(const ValueType& type, const Edit& edit, FrameNumber now) {
  Apply(type, edit, now);
  for (const auto& [index, value] : edit.elements) Set(index, value, now);
  changed_ = now;
}

void Elements::Set(size_t index, const Packed& value, FrameNumber now) {
  std::shared_ptr<Chunk>& chunk = chunks_[index / kChunkElements];
  if (!chunk || chunk->changed != now) chunk = std::make_shared<Chunk>(chunk ? *chunk : Chunk{});
  const size_t place = index % kChunkElements;
  if (place >= chunk->elements.size()) chunk->elements.resize(place + 1);
  chunk->elements[place] = {value, now};
  chunk->changed = changed_ = now;
}

Edit Elements::Since(FrameNumber frame) const {
  Edit edit{.keep = static_cast<uint16_t>(size_)};
  for (size_t first = 0; first < size_; first += kChunkElements) {
    const Chunk& chunk = *chunks_[first / kChunkElements];
    for (size_t i = 0; chunk.changed > frame && i < kChunkElements && first + i < size_; ++i) {
      if (chunk.elements[i].changed > frame)
        edit.elements.emplace_hint(edit.elements.end(), static_cast<uint16_t>(first + i),
                                   chunk.elements[i].value);
    }
  }
  return edit;
}

}  // namespace throng
