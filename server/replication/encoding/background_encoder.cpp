#include "server/replication/encoding/background_encoder.h"

#include <algorithm>

namespace throng {
namespace {

constexpr int kRoundFrames = kFramesPerUpdate.background;

// The rounds fall between the midground's frames, so that one datagram a frame is enough.
bool HasRound(size_t slice, FrameNumber frame) {
  return static_cast<size_t>(frame.value % kRoundFrames) == (2 * slice + 1) % kRoundFrames;
}

}  // namespace

void BackgroundEncoder::Encode(const Frame& frame) {
  while (slices_.size() * kSliceSlots < frame.SlotCount()) {
    slices_.emplace_back(game_);
    chains_.emplace_back();
    had_news_.push_back(false);
  }
  for (size_t index = 0; index < slices_.size(); ++index) {
    if (!HasRound(index, frame.number)) continue;
    // One round more after the last change tells clients that its actors have stopped.
    const bool is_due = had_news_[index];
    had_news_[index] = HasNews(frame, index);
    if (!is_due && !had_news_[index]) continue;
    Gather(frame, index);
    Extend(index);
  }
}

// Any change counts, even one within a cell or one that was undone. A client may have seen it at a near
// level, and only a newer link can tell it otherwise.
bool BackgroundEncoder::HasNews(const Frame& frame, size_t index) const {
  if (!chains_[index]) return true;
  constexpr size_t kChunks = kSliceSlots / kChunkSlots;
  const auto chunks = std::span(frame.touched).subspan(index * kChunks);
  return std::ranges::max(chunks.first(std::min(kChunks, chunks.size()))) > slices_[index].Contents().frame;
}

void BackgroundEncoder::Gather(const Frame& frame, size_t index) {
  next_.frame = frame.number;
  std::ranges::fill(next_.rows, SliceContents::Row{});
  std::ranges::fill(next_.words, 0);
  for (size_t row = 0, slot = index * kSliceSlots; row < kSliceSlots && slot < frame.SlotCount();
       ++row, ++slot) {
    const Occupant& occupant = frame.columns.occupants[slot];
    if (occupant.generation == 0) continue;
    const ActorType& type = game_.Type(occupant.type);
    next_.rows[row] = {true,
                       {occupant.type, IncarnationOf(occupant.generation),
                        Quantise(frame.poses[slot], type.precision.background)}};
    frame.columns.CopyWords(slot, next_.WordsOf(row).first(type.layout.word_count.background));
  }
}

void BackgroundEncoder::Extend(size_t index) {
  Slice& slice = slices_[index];
  SliceChain chain{.oldest = next_.frame.value, .newest = next_.frame.value};
  if (chains_[index]) {
    chain = *chains_[index];
    ++chain.newest;
    chain.oldest = std::max(chain.oldest, chain.newest - kSliceRingLinks + 1);
  }
  std::vector<uint8_t> delta = slice.Advance(next_);
  chain.ring[chain.newest % kSliceRingLinks] =
      std::make_shared<const SliceLink>(SliceLink{std::move(delta), slice.Keyframe(), next_.frame});
  chains_[index] = std::make_shared<const SliceChain>(std::move(chain));
}

}  // namespace throng
