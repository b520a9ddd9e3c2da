// What a game's scripts send out of the server and get from outside it: requests to the studio's services,
// their replies, and the operator's messages.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "common/values/value.h"

namespace throng {

// Of the JSON of any of them.
inline constexpr size_t kMaxBodyBytes = size_t{256} << 10;

// Making a reply's tables is outside any call's budget, so a tick takes no more once it has had this much.
inline constexpr size_t kReplyBytesPerTick = size_t{128} << 10;

// Null for none. It is shared so that a recording costs the tick no copy.
using SharedBody = std::shared_ptr<const Value>;

// The numbers are part of the format of recordings.
enum class RequestOutcome : uint8_t { kOk, kStatus, kTimeout, kUnreachable, kTooLarge, kBadJson, kQueueFull };
inline constexpr auto kRequestOutcomeNames = std::to_array<std::string_view>(
    {"ok", "status", "timeout", "unreachable", "too_large", "bad_json", "queue_full"});

struct BackendRequest {
  uint64_t number = 0;
  size_t service = 0;
  std::string method;
  std::string path;  // with its query, and escaped
  std::string body;
  std::string order;  // those with the same one go one after another
};

struct BackendReply {
  uint64_t request = 0;
  RequestOutcome outcome{};
  int status = 0;
  SharedBody body;
  size_t bytes = 0;   // that the body had as JSON
  std::string cause;  // of a failure, for the log

  size_t Weight() const { return bytes + 128; }
};

struct OperatorMessage {
  std::string name;
  SharedBody body;
};

// Neither function may block.
struct BackendOptions {
  std::vector<std::string> services;
  size_t max_pending = 0;  // for each
  std::function<void(BackendRequest)> send = [](const BackendRequest&) {};
  std::function<std::vector<BackendReply>()> take_replies = [] { return std::vector<BackendReply>(); };
};

struct ServiceStats {
  size_t pending = 0;
  size_t pending_bytes = 0;
  std::array<uint64_t, kRequestOutcomeNames.size()> outcomes{};
};

}  // namespace throng
