// A remote procedure call: its declaration, and its arguments as they travel.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "common/base/rate_limit.h"
#include "common/values/value_type.h"

namespace throng {

inline constexpr size_t kMaxArguments = 16;

// Of packed arguments. With its envelope a call fits a client's message or, if unreliable, one datagram.
inline constexpr int kMaxReliableRpcBytes = 16'000;
inline constexpr int kMaxUnreliableRpcBytes = 1000;

// The numbers of these are part of the wire protocol.
enum class RpcKind : uint8_t { kServer, kClient, kMulticast };
enum class Reach : uint8_t { kForeground, kMidground, kEveryone, kAudience };
enum class RpcRefusal : uint8_t {
  kMalformed,
  kNotOwner,
  kTooOften,
  kBusy,
  kConnectionLost,  // never sent: the client says it of a call that the server had not confirmed
};

constexpr std::string_view NameOf(RpcRefusal refusal) {
  switch (refusal) {
    case RpcRefusal::kMalformed: return "malformed";
    case RpcRefusal::kNotOwner: return "not_owner";
    case RpcRefusal::kTooOften: return "too_often";
    case RpcRefusal::kBusy: return "busy";
    case RpcRefusal::kConnectionLost: return "connection_lost";
  }
  return "unknown";
}

struct RpcDefinition {
  std::string name;
  RpcKind kind = RpcKind::kServer;
  bool reliable = true;
  bool open = false;  // to callers other than the owner
  uint16_t max_bytes = 0;
  double calls_per_second = 1;
  std::vector<ValueType> arguments;
  // Of a multicast.
  Reach reach = Reach::kForeground;
  int32_t range = 0;  // in units, from the receiver's pawn; 0 is any

  // A second's worth of calls may come at once, and those of `slack` besides.
  RateLimit Limit(Duration slack = {}) const {
    return RateLimit::Of(calls_per_second, std::chrono::seconds(1) + slack);
  }
  Error TooOften() const;
  bool operator==(const RpcDefinition&) const = default;
};

struct RpcCall {
  ActorId actor;
  RpcId rpc{};
  Packed arguments;  // one after another
};

// Arguments left off the end get their defaults.
Result<Packed> PackArguments(const RpcDefinition& rpc, std::span<const Value> arguments);

// Nothing if PackArguments could not have made these bytes.
std::optional<List> UnpackArguments(const RpcDefinition& rpc, std::string_view bytes);

}  // namespace throng
