#include "common/values/rpc.h"

#include "common/base/text.h"

namespace throng {

Error RpcDefinition::TooOften() const {
  return {name + " is called too often: its CallsPerSecond is " + FormatNumber(calls_per_second), true};
}

Result<Packed> PackArguments(const RpcDefinition& rpc, std::span<const Value> arguments) {
  if (arguments.size() > rpc.arguments.size()) {
    return Error{rpc.name + " takes " + std::to_string(rpc.arguments.size()) +
                 (rpc.arguments.size() == 1 ? " argument" : " arguments") + ", not " +
                 std::to_string(arguments.size())};
  }
  Packed bytes;
  for (size_t i = 0; i < rpc.arguments.size(); ++i) {
    const ValueType& type = rpc.arguments[i];
    const Result<Packed> packed = i < arguments.size() ? Store(type, arguments[i]) : type.initial;
    if (!packed) return Error{rpc.name + ": " + packed.GetError().message};
    bytes += *packed;
  }
  if (bytes.size() > rpc.max_bytes) {
    return Error{rpc.name + " is too large: its arguments take " + std::to_string(bytes.size()) +
                 " bytes, and its MaxBytes is " + std::to_string(rpc.max_bytes)};
  }
  return bytes;
}

std::optional<List> UnpackArguments(const RpcDefinition& rpc, std::string_view bytes) {
  if (bytes.size() > rpc.max_bytes) return std::nullopt;
  List arguments;
  for (const ValueType& type : rpc.arguments) {
    const std::optional<std::string_view> packed = TakePacked(type, bytes);
    if (!packed) return std::nullopt;
    arguments.push_back(Load(type, *packed));
  }
  if (!bytes.empty()) return std::nullopt;
  return arguments;
}

}  // namespace throng
