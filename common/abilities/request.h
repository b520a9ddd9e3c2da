// What an owner asks of its pawn's abilities. The server takes them in order.
#pragma once

#include <cstdint>

#include "common/abilities/target.h"
#include "common/time.h"
#include "common/value_type.h"

namespace throng {

struct AbilityRequest {
  // The numbers are part of the wire protocol.
  enum class Kind : uint8_t { kExecute, kEquip, kRelease, kCancel };

  uint32_t number = 0;
  AbilityId ability{};
  FrameNumber frame;
  Kind kind{};
  uint8_t slot = 0;  // to equip

  // The rest is for an execution.
  Duration sync_time{};
  TargetHandle target;
  Packed parameters;
  bool predicted = false;  // the owner has run it, and needs no word of it but the verdict
};

}  // namespace throng
