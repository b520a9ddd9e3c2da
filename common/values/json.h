// Values as JSON, and back. It is a library of its own, which libthrong does without.
#pragma once

#include <nlohmann/json.hpp>

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "common/base/result.h"
#include "common/movement/pose.h"
#include "common/values/value.h"

namespace throng {

// For what we write: its keys stay in order.
using Json = nlohmann::ordered_json;

// An actor is its id, or null.
Json ValueToJson(const Value& value);

inline Json ToJson(Vec3 point) { return {ToMetres(point.x), ToMetres(point.y), ToMetres(point.z)}; }

// On one line. Bytes that are not UTF-8 become U+FFFD.
std::string WriteJson(const Json& json);

// A whole number beyond int64_t, such as a hash. No game declares one, so a Value has no kind for it: it is a
// record of a form that no JSON text can have, which ValueToJson writes as the number again.
Value WrapLargeInteger(uint64_t number);
std::optional<uint64_t> UnwrapLargeInteger(const Record& record);

// A null is no actor, so ValueToJson gives the same JSON back. Nothing if it nests more than `depth` deep.
std::optional<Value> JsonToValue(const nlohmann::json& json, int depth = kMaxValueDepth);

// Null if the text is blank or null.
Result<std::shared_ptr<const Value>> ParseValue(std::string_view text);

}  // namespace throng
