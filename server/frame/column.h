// One value for each slot, in chunks that Frames share until the world writes to them.
#pragma once

#include <array>
#include <bitset>
#include <memory>
#include <span>
#include <vector>

#include "common/base/ids.h"

namespace throng {

inline constexpr size_t kChunkSlots = 256;

template <class T>
class LiveColumn;

// The immutable side. A slot that was never written reads as T{}.
template <class T>
class Column {
 public:
  const T& operator[](size_t slot) const { return ChunkOf(slot)[slot % kChunkSlots]; }

  // Those from this slot to the end of its chunk.
  std::span<const T> From(size_t slot) const { return std::span(ChunkOf(slot)).subspan(slot % kChunkSlots); }

  // Visits each slot whose value differs. Chunks that the two share cost nothing.
  void ForEachChangeSince(const Column& earlier, const auto& visit) const {
    for (size_t first = 0; first < chunks_.size() * kChunkSlots; first += kChunkSlots) {
      const Chunk& now = ChunkOf(first);
      const Chunk& before = earlier.ChunkOf(first);
      for (size_t i = 0; &now != &before && i < kChunkSlots; ++i) {
        if (!(now[i] == before[i])) visit(static_cast<Slot>(first + i));
      }
    }
  }

 private:
  friend class LiveColumn<T>;
  using Chunk = std::array<T, kChunkSlots>;

  const Chunk& ChunkOf(size_t slot) const {
    const size_t chunk = slot / kChunkSlots;
    return chunk < chunks_.size() && chunks_[chunk] ? *chunks_[chunk] : kUnwritten;
  }

  static inline const Chunk kUnwritten{};
  std::vector<std::shared_ptr<Chunk>> chunks_;
};

// The world's side. The first write to a chunk after Publish copies it.
template <class T>
class LiveColumn {
 public:
  const T& operator[](size_t slot) const { return column_[slot]; }

  T& Edit(size_t slot) {
    const size_t index = slot / kChunkSlots;
    if (index >= column_.chunks_.size()) column_.chunks_.resize(index + 1);
    std::shared_ptr<Chunk>& chunk = column_.chunks_[index];
    if (!dirty_[index]) chunk = chunk ? std::make_shared<Chunk>(*chunk) : std::make_shared<Chunk>();
    dirty_[index] = true;
    return (*chunk)[slot % kChunkSlots];
  }

  Column<T> Publish() {
    dirty_.reset();
    return column_;
  }

 private:
  using Chunk = typename Column<T>::Chunk;

  Column<T> column_;
  std::bitset<kMaxActors / kChunkSlots + 1> dirty_;
};

}  // namespace throng
