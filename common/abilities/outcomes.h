// How a request for an ability is answered, and how an execution ends.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "common/base/ids.h"

namespace throng {

// The numbers are part of the wire protocol.
enum class Verdict : uint8_t {
  kAccepted,
  kNotGranted,
  kCannotExecute,
  kCooldown,
  kGlobalCooldown,
  kMissingTag,
  kBlocked,
  kCost,
  kBadTarget,
  kOutOfRange,
  kBadParameters,
  kBadSyncTime,
  kBusy,
  kBuffered,
  kConnectionLost,  // never sent: the client says it of a request that got no answer
  kNoLineOfSight,
};

std::string_view NameOf(Verdict verdict);

// The numbers are part of the wire protocol.
enum class Ending : uint8_t { kFinished, kCancelled, kInterrupted, kOwnerDestroyed, kRejected };

constexpr std::string_view NameOf(Ending ending) {
  constexpr std::array<std::string_view, 5> kNames{"finished", "cancelled", "interrupted", "owner_destroyed",
                                                   "rejected"};
  return IndexOf(ending) < kNames.size() ? kNames[IndexOf(ending)] : "unknown";
}

}  // namespace throng
