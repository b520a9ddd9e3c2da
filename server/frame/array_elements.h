// The value of one streamed property. Each element knows when it last changed, so one function says what is
// new since the last frame, since a client last had it, or since the spawn.
#pragma once

#include <memory>
#include <vector>

#include "common/base/time.h"
#include "common/values/edit.h"

namespace throng {

// A copy shares its chunks, and copies one only to write to it on a later frame than it was made.
class Elements {
 public:
  // When the defaults were written.
  static constexpr FrameNumber kBeforeSpawn{-1};

  explicit Elements(const ValueType& type) { Apply(type, Edit::Whole(type, type.initial), kBeforeSpawn); }

  size_t size() const { return size_; }  // NOLINT(readability-identifier-naming): as in any container
  const Packed& operator[](size_t index) const {
    return chunks_[index / kChunkElements]->elements[index % kChunkElements].value;
  }
  FrameNumber Changed() const { return changed_; }

  void Apply(const ValueType& type, const Edit& edit, FrameNumber now);
  // For a copy that follows another by its Since. What the edit names has changed, even if it is as it was.
  void Follow(const ValueType& type, const Edit& edit, FrameNumber now);
  Edit Since(FrameNumber frame) const;

 private:
  static constexpr size_t kChunkElements = 64;

  struct Element {
    Packed value;
    FrameNumber changed;
  };

  // It may go on beyond the end of the array.
  struct Chunk {
    FrameNumber changed;
    std::vector<Element> elements;
  };

  void Set(size_t index, const Packed& value, FrameNumber now);

  std::vector<std::shared_ptr<Chunk>> chunks_;
  size_t size_ = 0;
  FrameNumber changed_ = kBeforeSpawn;
};

}  // namespace throng
