#include "tools/console/json_value.h"

#include <algorithm>
#include <cmath>

#include "common/base/text.h"
#include "common/values/edit.h"

namespace throng {
namespace {

// A list of arguments, the deepest type, and a vector.
constexpr int kMaxJsonDepth = kMaxNesting + 2;

Result<Value> ActorFromJson(const Json& json, const Client& client) {
  const Result<const Actor*> actor =
      FindActor(client, json.is_string() ? json.get<std::string>() : json.dump());
  if (!actor) return actor.GetError();
  return Value{(*actor)->id};
}

}  // namespace

Result<const Actor*> FindActor(const Client& client, std::string_view word) {
  const double number = word == "self" ? client.Pawn().Packed() : ParseNumber(word).value_or(0);
  const bool is_id = number > 0 && number <= UINT32_MAX && number == std::floor(number);
  const Actor* actor = is_id ? client.Find(ActorId::Unpack(static_cast<uint32_t>(number))) : nullptr;
  if (actor == nullptr) return Error{"there is no actor " + Quote(word)};
  return actor;
}

Result<Json> ParseJson(std::string_view text) {
  if (text == "self") return Json(text);
  bool too_deep = false;
  const auto keep = [&](int depth, Json::parse_event_t /*event*/, Json& /*parsed*/) {
    too_deep |= depth > kMaxJsonDepth;
    return !too_deep;
  };
  Json json = Json::parse(text, keep, false);
  if (too_deep) return Error{"the JSON nests more deeply than any type"};
  if (json.is_discarded()) return Error{Quote(text) + " is not JSON; a string needs double quotes"};
  return json;
}

Result<Value> ValueFromJson(const Json& json, const ValueType& type, const Client& client) {
  if (json.is_null()) return Value{ActorId{}};
  if (type.kind == ValueKind::kActor) return ActorFromJson(json, client);
  if (json.is_boolean()) return Value{json.get<bool>()};
  if (json.is_number()) return Value{json.get<double>()};
  if (json.is_string()) return Value{json.get<std::string>()};
  List list;
  Record record;
  for (const auto& item : json.items()) {
    const auto field = std::ranges::find(type.members, item.key(), &ValueType::name);
    Result<Value> value =
        ValueFromJson(item.value(), field != type.members.end() ? *field : ElementOf(type), client);
    if (!value) return value;
    if (json.is_array()) {
      list.push_back(std::move(*value));
    } else {
      record.push_back({item.key(), std::move(*value)});
    }
  }
  return json.is_array() ? Value{std::move(list)} : Value{std::move(record)};
}

}  // namespace throng
