// What an owner asks of its pawn's abilities. The server takes them in order.
#pragma once

#include <cstdint>
#include <optional>

#include "common/abilities/target.h"
#include "common/base/time.h"
#include "common/montages/phase.h"
#include "common/values/value_type.h"

namespace throng {

struct AbilityRequest {
  // The numbers are part of the wire protocol.
  enum class Kind : uint8_t { kExecute, kEquip, kRelease, kCancel, kJumpToSection, kSetNextSection };

  uint32_t number = 0;
  AbilityId ability{};
  FrameNumber frame;
  Kind kind{};
  uint8_t slot = 0;  // to equip, or the section

  // The rest is for an execution.
  Duration sync_time{};
  TargetHandle target;
  Packed parameters;
  bool predicted = false;  // the owner has run it, and needs no word of it but the verdict

  // The pawn's step that it comes just before. Without one it waits for the tick of its frame.
  std::optional<uint16_t> step;
  PlayKey play{};           // that a section is of
  uint16_t possession = 0;  // that it was made in
};

}  // namespace throng
