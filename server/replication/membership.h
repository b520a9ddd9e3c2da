// The members of one level of one view, now and in the recent versions that a client may still refer to.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "common/ids.h"
#include "server/replication/prefetch.h"

namespace throng {

class Membership {
 public:
  using Version = uint32_t;  // wraps; only differences matter
  static constexpr Version kVersionsKept = 32;

  // Slots in ascending order. Bit i of a slot's mask says that it was a member i versions ago.
  struct History {
    std::vector<Slot> slots;
    std::vector<uint32_t> masks;
  };

  std::span<const Slot> Members() const { return members_; }
  bool Contains(Slot slot) const { return std::ranges::binary_search(members_, slot); }
  const History& GetHistory() const { return history_; }
  Version Current() const { return version_; }

  void PrefetchHistory() const {
    Prefetch<Slot>(history_.slots);
    Prefetch<uint32_t>(history_.masks);
  }

  // The bit of a mask that stands for a version, or 0 if that version is forgotten.
  uint32_t BitOf(Version version) const {
    return version_ - version < kVersionsKept ? 1U << (version_ - version) : 0;
  }

  // Starts a new version, if the members differ, and forgets the versions before `oldest_needed`.
  void Set(std::span<const Slot> members, Version oldest_needed, History& scratch) {
    if (std::ranges::equal(members, members_)) return;
    ++version_;
    const uint32_t kept = (BitOf(oldest_needed) << 1) - 1;
    const size_t old_count = history_.slots.size();
    scratch.slots.resize(std::max(scratch.slots.size(), old_count + members.size()));
    scratch.masks.resize(scratch.slots.size());

    size_t count = 0;
    for (size_t old = 0, now = 0; old < old_count || now < members.size();) {
      const size_t old_slot = old < old_count ? history_.slots[old] : kMaxActors;
      const size_t new_slot = now < members.size() ? members[now] : kMaxActors;
      uint32_t mask = 0;
      if (old_slot <= new_slot) mask = history_.masks[old++] << 1 & kept;
      if (new_slot <= old_slot) mask |= 1;
      now += mask & 1;
      scratch.slots[count] = static_cast<Slot>(std::min(old_slot, new_slot));
      scratch.masks[count] = mask;
      count += mask != 0 ? 1 : 0;
    }
    history_.slots.assign(scratch.slots.data(), scratch.slots.data() + count);
    history_.masks.assign(scratch.masks.data(), scratch.masks.data() + count);
    members_.assign(members.begin(), members.end());
  }

 private:
  Version version_ = 0;
  std::vector<Slot> members_;
  History history_;
};

}  // namespace throng
