// A property of an actor type: what it holds, who sees it and who writes it.
#pragma once

#include <cstdint>

#include "common/base/time.h"
#include "common/game/level.h"
#include "common/values/value_type.h"

namespace throng {

// The numbers are part of the wire protocol.
enum class Writer : uint8_t { kServer, kOwner };
enum class VisibleTo : uint8_t { kEveryone, kOwner, kAudience };

struct PropertyDefinition : ValueType {
  Level level = Level::kForeground;
  Writer writer = Writer::kServer;
  VisibleTo visible_to = VisibleTo::kEveryone;
  double writes_per_second = kFramesPerSecond;  // by the owner

  // Its first place among the type's words, or its place among the streamed properties. Set by LayOut.
  uint16_t column = 0;

  // Snapshots are coded once for all viewers, in words. The reliable stream carries everything else.
  bool IsStreamed() const { return visible_to != VisibleTo::kEveryone || WordCount() == 0; }
  bool operator==(const PropertyDefinition&) const = default;
};

// Whether the property's level can carry it.
Result<> CheckLevel(const PropertyDefinition& property);

}  // namespace throng
