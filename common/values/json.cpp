#include "common/values/json.h"

#include "common/base/overloaded.h"
#include "common/base/text.h"

namespace throng {
namespace {

constexpr std::string_view kLargeIntegerKey = "\xff";  // which is not UTF-8

}  // namespace

Value WrapLargeInteger(uint64_t number) {
  return Record{{std::string(kLargeIntegerKey), static_cast<int64_t>(number)}};
}

std::optional<uint64_t> UnwrapLargeInteger(const Record& record) {
  const int64_t* bits = record.size() == 1 && record[0].name == kLargeIntegerKey
                            ? std::get_if<int64_t>(&record[0].value)
                            : nullptr;
  return bits != nullptr ? std::optional(static_cast<uint64_t>(*bits)) : std::nullopt;
}

Json ValueToJson(const Value& value) {
  return std::visit(Overloaded{[](ActorId actor) { return actor ? Json(actor.Packed()) : Json(); },
                               [](const List& list) {
                                 Json json = Json::array();
                                 for (const Value& element : list) json.push_back(ValueToJson(element));
                                 return json;
                               },
                               [](const Record& record) {
                                 if (const auto number = UnwrapLargeInteger(record)) return Json(*number);
                                 // Its names differ, so none need be looked for first.
                                 Json::object_t fields;
                                 fields.reserve(record.size());
                                 for (const auto& [name, field] : record)
                                   fields.emplace_back(name, ValueToJson(field));
                                 return Json(std::move(fields));
                               },
                               [](const auto& plain) { return Json(plain); }},
                    value);
}

std::string WriteJson(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

std::optional<Value> JsonToValue(const nlohmann::json& json, int depth) {
  if (json.is_string()) return json.get<std::string>();
  if (json.is_number_float()) return json.get<double>();
  if (json.is_number_unsigned() && json.get<uint64_t>() > INT64_MAX)
    return WrapLargeInteger(json.get<uint64_t>());
  if (json.is_number()) return json.get<int64_t>();
  if (json.is_boolean()) return json.get<bool>();
  if (!json.is_structured()) return ActorId{};
  if (depth == 0) return std::nullopt;

  List list;
  Record record;
  for (const auto& item : json.items()) {
    std::optional<Value> value = JsonToValue(item.value(), depth - 1);
    if (!value) return std::nullopt;
    if (json.is_array()) {
      list.push_back(std::move(*value));
    } else {
      record.push_back({item.key(), std::move(*value)});
    }
  }
  return json.is_array() ? Value{std::move(list)} : Value{std::move(record)};
}

Result<std::shared_ptr<const Value>> ParseValue(std::string_view text) {
  const nlohmann::json json =
      Trim(text).empty() ? nlohmann::json() : nlohmann::json::parse(text, nullptr, false);
  if (json.is_discarded()) return Error{"the body is not JSON"};
  if (json.is_null()) return std::shared_ptr<const Value>();
  std::optional<Value> value = JsonToValue(json);
  if (!value) return Error{"the body nests more than " + std::to_string(kMaxValueDepth) + " deep"};
  return std::make_shared<const Value>(std::move(*value));
}

}  // namespace throng
