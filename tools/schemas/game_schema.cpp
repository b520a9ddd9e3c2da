// The game files' schema. The real readers read sample.toml, and the schema is what they ask for.
#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>

#include "server/config/game_files/game_loader.h"
#include "tools/schemas/schemas.h"

namespace throng {
namespace {

using Form = KeyUse::Form;

// A name in the sample that begins with this stands for any that a game may choose.
bool IsChosenName(std::string_view name) { return name.starts_with("Sample"); }

// All that the readers have asked of one key, wherever it stood.
struct KeyFormat {
  static constexpr const char* kAnyKey = "*";
  static constexpr const char* kElement = "[]";

  std::set<std::string> types;
  std::optional<std::pair<double, double>> range;
  std::vector<std::string> choices;
  bool is_free_text = false;
  std::map<std::string, KeyFormat> parts;
  std::string shared;            // a part of the format whose keys it has too
  std::set<const Node*> tables;  // that were read as this
  std::set<const Node*> required_in;

  void AddChoices(std::span<const std::string> names) {
    types.insert("string");
    is_free_text |= names.empty() || std::ranges::any_of(names, IsChosenName);
    choices.assign(names.begin(), names.end());
  }
};

// For a key that a reader takes apart itself.
std::string JsonTypeOf(const Node& node) {
  if (node.kind != Node::Kind::kValue) return node.kind == Node::Kind::kArray ? "array" : "object";
  if (std::holds_alternative<bool>(node.value)) return "boolean";
  return std::holds_alternative<std::string>(node.value) ? "string" : "number";
}

class FormatListener {
 public:
  void Note(const KeyUse& use) {
    KeyFormat*& table = formats_.try_emplace(use.table, &root_).first->second;
    if (use.form == Form::kShared) {
      table->shared = use.key;
      table = &shared_[table->shared];
      return;
    }
    table->tables.insert(use.table);
    KeyFormat& key = table->parts[IsChosenName(use.key) ? KeyFormat::kAnyKey : std::string(use.key)];
    switch (use.form) {
      case Form::kRequired: key.required_in.insert(use.table); break;
      case Form::kBool: key.types.insert("boolean"); break;
      case Form::kInteger:
      case Form::kNumber: NoteNumber(use, key); break;
      case Form::kString: key.AddChoices({}); break;
      case Form::kChoice: key.AddChoices(use.choices); break;
      case Form::kChoices:
        key.types.insert("array");
        key.parts[KeyFormat::kElement].AddChoices(use.choices);
        break;
      case Form::kTable: NoteTable(use.written, key); break;
      case Form::kNamedTables: NoteTables(use.written, key, "object", KeyFormat::kAnyKey); break;
      case Form::kListedTables: NoteTables(use.written, key, "array", KeyFormat::kElement); break;
      default:
        if (use.written != nullptr && !(key.range && JsonTypeOf(*use.written) == "number"))
          written_[&key].insert(JsonTypeOf(*use.written));
    }
  }

  Json Write() const {
    Json schema{{"$schema", kSchemaDraft}, {"title", "A file of a Throng game"}, {"type", "object"}};
    schema.update(Write(root_));
    for (const auto& [name, format] : shared_) schema["definitions"][name] = Write(format);
    return schema;
  }

 private:
  static void NoteNumber(const KeyUse& use, KeyFormat& key) {
    key.types.insert(use.form == Form::kInteger ? "integer" : "number");
    const auto [min, max] = key.range.value_or(std::pair(use.min, use.max));
    key.range = {std::min(min, use.min), std::max(max, use.max)};
  }

  void NoteTable(const Node* written, KeyFormat& format) {
    format.types.insert("object");
    if (written != nullptr) formats_.try_emplace(written, &format);
  }

  void NoteTables(const Node* written, KeyFormat& key, const char* type, const char* part) {
    key.types.insert(type);
    for (size_t i = 0; written != nullptr && i < written->children.size(); ++i)
      NoteTable(&written->children[i], key.parts[part]);
  }

  Json Write(const KeyFormat& format) const {
    if (!format.shared.empty() && format.parts.empty()) return {{"$ref", "#/definitions/" + format.shared}};
    Json schema = Json::object();
    std::set<std::string> types = format.types;
    if (written_.contains(&format)) types.insert(written_.at(&format).begin(), written_.at(&format).end());
    if (format.range && !format.types.contains("number")) types.erase("number");
    if (types.contains("number")) types.erase("integer");
    if (!types.empty()) schema["type"] = types.size() == 1 ? Json(*types.begin()) : Json(types);
    if (format.range) schema.update({{"minimum", format.range->first}, {"maximum", format.range->second}});
    if (!format.is_free_text && !format.choices.empty()) schema["enum"] = format.choices;
    WriteParts(format, schema);
    if (!format.shared.empty()) WriteParts(shared_.at(format.shared), schema);
    return schema;
  }

  void WriteParts(const KeyFormat& format, Json& schema) const {
    for (const auto& [name, part] : format.parts) {
      if (name == KeyFormat::kElement || name == KeyFormat::kAnyKey) {
        schema[name == KeyFormat::kElement ? "items" : "additionalProperties"] = Write(part);
        continue;
      }
      if (schema.contains("properties") && schema["properties"].contains(name)) continue;
      schema["properties"][name] = Write(part);
      schema.emplace("additionalProperties", false);
      if (part.required_in == format.tables) schema["required"].push_back(name);
    }
  }

  KeyFormat root_;
  std::map<std::string, KeyFormat> shared_;
  std::map<const Node*, KeyFormat*> formats_;
  std::map<const KeyFormat*, std::set<std::string>> written_;  // the types of what the sample has there
};

}  // namespace

Json GameFileSchema() {
  FormatListener listener;
  const GameTexts sample{.documents = {{"sample.toml", std::string(SampleGame().front().text)}},
                         .geometry = ""};
  if (const Result<> listed = ListKeys(sample, std::bind_front(&FormatListener::Note, &listener)); !listed)
    throw std::logic_error(listed.GetError().message);
  return listener.Write();
}

}  // namespace throng
