// The name of one play of a montage, and how far it has come.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "common/base/ids.h"

namespace throng {

// The numbers are part of the wire protocol.
enum class MontagePhase : uint8_t { kNone, kPlaying, kBlendingOut, kCompleted, kStopped };

constexpr std::string_view NameOf(MontagePhase phase) {
  return std::array<std::string_view, 5>{"none", "playing", "blending_out", "completed",
                                         "stopped"}[IndexOf(phase)];
}

// Owner and server derive it from the request that led to the play, so it holds through a correction that
// changes the play counter. Its low byte counts the plays of one execution.
enum class PlayKey : uint32_t {};

constexpr PlayKey FirstKeyOfRequest(uint32_t request) { return static_cast<PlayKey>(request << 9); }
constexpr PlayKey FirstKeyOfServer(uint32_t serial) { return static_cast<PlayKey>(serial << 9 | 1U << 8); }
constexpr PlayKey FirstKeyOf(PlayKey key) {
  return static_cast<PlayKey>(static_cast<uint32_t>(key) & ~0xffU);
}
constexpr PlayKey KeyAfter(PlayKey key) {
  const auto bits = static_cast<uint32_t>(key);
  return static_cast<PlayKey>((bits & ~0xffU) | ((bits + 1) & 0xffU));
}

}  // namespace throng
