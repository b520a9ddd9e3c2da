#include "server/config/settings/game_settings.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "common/base/text.h"
#include "common/values/scalar.h"
#include "server/config/toml/spelling.h"
#include "server/config/toml/table_reader.h"

namespace throng {
namespace {

// An operator who writes 0.1 should not be shown the nearest 32-bit float.
Value LoadSetting(const ValueType& type, const Packed& packed) {
  Value value = Load(type, packed);
  if (!IsRawFloat(type) || value == Value{type.min} || value == Value{type.max}) return value;
  std::array<char, 32> digits{};
  char* end =
      std::to_chars(digits.data(), digits.data() + digits.size(), static_cast<float>(std::get<double>(value)))
          .ptr;
  return ParseNumber({digits.data(), end}).value_or(0);
}

}  // namespace

Result<std::vector<Value>> ResolveGameSettings(std::span<const ValueType> declared,
                                               std::span<const GivenSetting> given) {
  std::vector<std::string> names;
  std::vector<Value> values;
  for (const ValueType& type : declared) {
    names.push_back(type.name);
    values.push_back(LoadSetting(type, type.initial));
  }
  Problems problems;
  for (const GivenSetting& setting : given) {
    const std::string where = setting.origin + ": " + KeyOfGameSetting(ShowKey(setting.name)) + ": ";
    const auto index =
        static_cast<size_t>(std::ranges::find(names, Fold(setting.name), Fold) - names.begin());
    if (index == names.size()) {
      if (setting.source != GivenSetting::Source::kVariable)
        problems.Add(where + "the game declares no such setting" + Suggest(setting.name, names));
      continue;
    }
    ValueType type = declared[index];
    type.name.clear();
    const Node node = setting.source == GivenSetting::Source::kFile
                          ? setting.value
                          : InterpretText(std::get<std::string>(setting.value.value), type.kind);
    const Result<Packed> packed = Store(type, node.ToValue());
    if (packed) values[index] = LoadSetting(type, *packed);
    if (!packed) problems.Add(where + ExplainRefusal(packed.GetError(), node));
  }
  if (problems.Count() > 0) return problems.ToError();
  return values;
}

Node InterpretText(std::string_view text, ValueKind kind) {
  text = Trim(text);
  if (text.size() >= 2 && text.front() == text.back() && (text.front() == '"' || text.front() == '\'')) {
    text = text.substr(1, text.size() - 2);
  }
  Node node{.kind = Node::Kind::kValue, .value = std::string(text)};
  if (kind == ValueKind::kInt || kind == ValueKind::kFloat) {
    if (const std::optional<double> number = ParseNumber(text)) node.value = *number;
  } else if (kind == ValueKind::kBool) {
    if (Fold(text) == "true" || text == "1") node.value = true;
    if (Fold(text) == "false" || text == "0") node.value = false;
  }
  return node;
}

std::string ShowSetting(const Value& value) {
  if (const auto* list = std::get_if<List>(&value)) {
    std::string items;
    for (const Value& item : *list) items += (items.empty() ? "" : ", ") + ShowSetting(item);
    return "[" + items + "]";
  }
  const auto* text = std::get_if<std::string>(&value);
  return text != nullptr ? Quote(*text) : Node{.kind = Node::Kind::kValue, .value = value}.Describe();
}

}  // namespace throng
