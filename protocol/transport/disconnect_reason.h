// Why a connection ended. The numbers are part of the wire protocol.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace throng {

enum class DisconnectReason : uint8_t {
  kTimeout = 0,
  kLeft = 1,
  kShutdown = 2,
  kServerFull = 3,
  kVersion = 4,
  kBadMessage = 5,
  kFlooding = 6,
  kTooSlow = 7,
  kOverloaded = 8,
  kBadToken = 9,
  kRefused = 10,
  kReplaced = 11,
  kWrongServerKey = 12,
  kDraining = 13,
  kKicked = 14,
  kBadTicket = 15,
};

inline constexpr size_t kDisconnectReasons = 16;

inline constexpr size_t kMaxFarewellBytes = 512;

// Why the server sends a player away, and what the game has to say about it.
struct Farewell {
  DisconnectReason reason{};
  std::string text;
};

constexpr std::string_view NameOf(DisconnectReason reason) {
  switch (reason) {
    case DisconnectReason::kTimeout: return "timeout";
    case DisconnectReason::kLeft: return "left";
    case DisconnectReason::kShutdown: return "shutdown";
    case DisconnectReason::kServerFull: return "server_full";
    case DisconnectReason::kVersion: return "version";
    case DisconnectReason::kBadMessage: return "bad_message";
    case DisconnectReason::kFlooding: return "flooding";
    case DisconnectReason::kTooSlow: return "too_slow";
    case DisconnectReason::kOverloaded: return "overloaded";
    case DisconnectReason::kBadToken: return "bad_token";
    case DisconnectReason::kRefused: return "refused";
    case DisconnectReason::kReplaced: return "replaced";
    case DisconnectReason::kWrongServerKey: return "wrong_server_key";
    case DisconnectReason::kDraining: return "draining";
    case DisconnectReason::kKicked: return "kicked";
    case DisconnectReason::kBadTicket: return "bad_ticket";
  }
  return "unknown";
}

}  // namespace throng
