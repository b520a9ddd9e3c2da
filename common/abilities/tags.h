// Names for the states that an actor is in. One that has State.Stunned has State too.
#pragma once

#include <algorithm>
#include <bitset>
#include <string>
#include <vector>

#include "common/base/ids.h"

namespace throng {

inline constexpr size_t kMaxTags = 256;

using TagSet = std::bitset<kMaxTags>;
using Tags = std::vector<TagId>;

struct TagDefinition {
  std::string name;
  TagSet lineage;  // itself and all above it; set by LayOut

  bool operator==(const TagDefinition&) const = default;
};

inline bool HasAny(const TagSet& set, const Tags& tags) {
  return std::ranges::any_of(tags, [&](TagId tag) { return set[IndexOf(tag)]; });
}
inline bool HasAll(const TagSet& set, const Tags& tags) {
  return std::ranges::all_of(tags, [&](TagId tag) { return set[IndexOf(tag)]; });
}

// What the open windows of its montage give an actor.
struct Windows {
  TagSet tags;
  TagSet immune_to;

  bool operator==(const Windows&) const = default;
};

}  // namespace throng
