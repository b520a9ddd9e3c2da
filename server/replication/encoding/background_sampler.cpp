#include "server/replication/encoding/background_sampler.h"

#include <algorithm>

namespace throng {
namespace {

constexpr int kRoundFrames = kFramesPerUpdate.background;

// The rounds fall between the midground's frames, so that one datagram a frame is enough.
bool HasRound(size_t slice, FrameNumber frame) {
  return static_cast<size_t>(frame.value % kRoundFrames) == (2 * slice + 1) % kRoundFrames;
}

// Any change counts, even one within a cell or one that was undone. A client may have seen it at a near
// level, and only a newer link can tell it otherwise.
bool HasChangedSince(const Frame& frame, size_t slice, FrameNumber since) {
  constexpr size_t kChunks = kSliceSlots / kChunkSlots;
  const auto chunks = std::span(frame.touched).subspan(slice * kChunks);
  return std::ranges::max(chunks.first(std::min(kChunks, chunks.size()))) > since;
}

}  // namespace

void BackgroundSampler::Take(const Frame& frame) {
  chains_.resize(std::max(chains_.size(), (frame.SlotCount() + kSliceSlots - 1) / kSliceSlots));
  for (size_t index = 0; index < chains_.size(); ++index) {
    if (!HasRound(index, frame.number)) continue;
    const SliceChain* old = chains_[index].get();
    const SliceContents* last = old != nullptr ? (*old)[old->newest].get() : nullptr;
    // One round more after the last change tells clients that its actors have stopped.
    const bool is_at_rest = last != nullptr && !HasChangedSince(frame, index, last->frame);
    if (is_at_rest && last->is_at_rest) continue;

    SliceContents contents = Gather(frame, index);
    contents.is_at_rest = is_at_rest;
    SliceChain chain = old != nullptr ? *old : SliceChain();
    chain.ring[++chain.newest % SliceChain::kKeptLinks] =
        std::make_shared<const SliceContents>(std::move(contents));
    chains_[index] = std::make_shared<const SliceChain>(std::move(chain));
  }
}

SliceContents BackgroundSampler::Gather(const Frame& frame, size_t index) const {
  SliceContents contents(game_);
  contents.frame = frame.number;
  for (size_t row = 0, slot = index * kSliceSlots; row < kSliceSlots && slot < frame.SlotCount();
       ++row, ++slot) {
    const Occupant& occupant = frame.columns.occupants[slot];
    if (occupant.generation == 0) continue;
    const ActorType& type = game_.Type(occupant.type);
    contents.rows[row] = {true,
                          {occupant.type, IncarnationOf(occupant.generation),
                           Quantise(frame.poses[slot], type.precision.background)}};
    frame.columns.CopyWords(slot, contents.WordsOf(row).first(type.layout.word_count.background));
  }
  return contents;
}

}  // namespace throng
