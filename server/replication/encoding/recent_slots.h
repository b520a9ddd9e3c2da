// A set of slots for each of the last frames.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "common/base/ids.h"
#include "common/base/time.h"
#include "protocol/snapshots/pose_delta.h"

namespace throng {

class RecentSlots {
 public:
  void BeginFrame(FrameNumber now, size_t slot_count) {
    newest_ = static_cast<size_t>(now.value) % kHistoryFrames;
    sets_[newest_].frame = now;
    sets_[newest_].words.assign(slot_count / 64 + 1, 0);
  }

  void Add(std::span<const Slot> slots) {
    for (const Slot slot : slots) sets_[newest_].words[slot / 64] |= uint64_t{1} << slot % 64;
  }

  // Those of any frame after the one and up to the other, once each and ascending.
  void List(FrameNumber after, FrameNumber last, std::vector<Slot>& slots) {
    all_.assign(sets_[newest_].words.size(), 0);
    for (const Set& set : sets_) {
      if (set.frame <= after || set.frame > last) continue;
      for (size_t i = 0; i < set.words.size(); ++i) all_[i] |= set.words[i];
    }
    slots.clear();
    for (size_t i = 0; i < all_.size(); ++i) {
      for (uint64_t left = all_[i]; left != 0; left &= left - 1)
        slots.push_back(static_cast<Slot>(64 * i + std::countr_zero(left)));
    }
  }

 private:
  struct Set {
    FrameNumber frame;
    std::vector<uint64_t> words;
  };

  std::array<Set, kHistoryFrames> sets_;
  size_t newest_ = 0;
  std::vector<uint64_t> all_;
};

}  // namespace throng
