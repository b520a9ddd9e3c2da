// The numbers that a running game has been given since its start. Whatever lasts, such as an effect or a
// montage, carries the revision that it began by, and goes by that one to its end.
#pragma once

#include <algorithm>
#include <bitset>
#include <memory>
#include <vector>

#include "common/base/ids.h"
#include "common/base/time.h"

namespace throng {

struct GameDefinition;

inline constexpr size_t kMaxTunings = 16;

using RevisionSet = std::bitset<UINT8_MAX + 1>;

struct Tuning {
  Revision revision{};
  // It has the running game's shape, and no geometry. In a message it is null if the client has it.
  std::shared_ptr<const GameDefinition> numbers;

  bool operator==(const Tuning&) const = default;
};

struct Tunings {
  Revision current{};
  Revision next{};  // which takes over on this frame
  FrameNumber from;
  std::vector<Tuning> known;  // those that are in use, oldest first

  const Tuning* Find(Revision revision) const {
    const auto found = std::ranges::find(known, revision, &Tuning::revision);
    return found != known.end() ? &*found : nullptr;
  }
  bool Knows(Revision revision) const { return revision == Revision{} || Find(revision) != nullptr; }
  bool IsDue(FrameNumber now) const { return current != next && now >= from; }
  bool operator==(const Tunings&) const = default;
};

}  // namespace throng
