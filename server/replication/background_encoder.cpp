#include "server/replication/background_encoder.h"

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
  while (sources_.size() * kSliceSlots < frame.SlotCount()) {
    sources_.push_back({Slice(game_), std::vector<Pose>(kSliceSlots)});
    chains_.emplace_back();
  }
  for (size_t index = 0; index < sources_.size(); ++index) {
    if (HasRound(index, frame.number) && (Gather(frame, index) || !chains_[index])) Extend(index);
  }
}

// Fills next_, and returns whether anything changed. Movement within a cell counts: the news that a moving
// actor is still in its cell is a fresh state too.
bool BackgroundEncoder::Gather(const Frame& frame, size_t index) {
  Source& source = sources_[index];
  bool moved = false;
  next_.frame = frame.number;
  std::ranges::fill(next_.rows, SliceContents::Row{});
  std::ranges::fill(next_.words, 0);
  for (size_t row = 0, slot = index * kSliceSlots; row < kSliceSlots && slot < frame.SlotCount();
       ++row, ++slot) {
    const Occupant& occupant = frame.columns.occupants[slot];
    if (occupant.generation == 0) continue;
    const ActorType& type = game_.Type(occupant.type);
    const Pose& pose = frame.poses[slot];
    moved |= source.exact_poses[row].position != pose.position;
    source.exact_poses[row] = pose;
    next_.rows[row] = {
        true, {occupant.type, IncarnationOf(occupant.generation), Quantise(pose, type.precision.background)}};
    frame.columns.CopyWords(slot, next_.WordsOf(row).first(type.layout.word_count.background));
  }
  return moved || next_.rows != source.slice.Contents().rows || next_.words != source.slice.Contents().words;
}

void BackgroundEncoder::Extend(size_t index) {
  Slice& slice = sources_[index].slice;
  SliceChain chain{.oldest = next_.frame.value, .newest = next_.frame.value};
  if (chains_[index]) {
    chain = *chains_[index];
    ++chain.newest;
    chain.oldest = std::max(chain.oldest, chain.newest - kSliceRingLinks + 1);
  }
  std::vector<uint8_t> delta = slice.Advance(next_);
  chain.ring[chain.newest % kSliceRingLinks] =
      std::make_shared<const SliceLink>(SliceLink{std::move(delta), slice.Keyframe()});
  chains_[index] = std::make_shared<const SliceChain>(std::move(chain));
}

}  // namespace throng
