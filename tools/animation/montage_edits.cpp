#include "tools/animation/montage_edits.h"

#include <algorithm>
#include <array>

#include "common/base/text.h"
#include "common/montages/definitions.h"
#include "server/base/text_file.h"
#include "server/config/toml/document_editor.h"

namespace throng {
namespace {

constexpr std::array kTimelineLists{"Sections", "Actions"};
constexpr std::array kTimelineKeys{"Kind",      "Name",     "Start", "End",     "Next",
                                   "OnRelease", "Branches", "Tags",  "ImmuneTo"};

// JSON writes strings, booleans and arrays of them as TOML does.
std::string AsToml(const Json& value) {
  if (value.is_number()) return FormatNumber(value.get<double>());
  if (value.is_object()) throw std::runtime_error("a table is no value for a section or an action");
  if (!value.is_array()) return WriteJson(value);
  std::string list;
  for (const Json& element : value)
    list += (list.empty() ? "" : ", ") + WriteJson(element.get<std::string>());
  return "[" + list + "]";
}

void ChangeKey(DocumentEditor& editor, const TablePath& table, const std::string& key, const Json& was,
               const Json& wanted) {
  const Json value = wanted.value(key, Json());
  if (value != was.value(key, Json()))
    value.is_null() ? editor.Erase(table, key) : editor.Set(table, key, AsToml(value));
}

// Nothing is erased until all has been added, so that the list keeps its style.
void ChangeList(DocumentEditor& editor, const TablePath& montage, const std::string& key, const Json& was,
                const Json& wanted) {
  if (!wanted.is_array() || wanted.size() > kMaxActions)
    throw std::runtime_error("a montage has at most " + std::to_string(kMaxActions) + " " + key);
  std::vector<bool> stays(was.size());
  size_t added = 0;
  size_t place = 0;  // for the next new one
  for (const Json& item : wanted) {
    if (!item.contains("origin")) {
      WrittenFields fields;
      for (const char* name : kTimelineKeys) {
        if (item.contains(name)) fields.emplace_back(name, AsToml(item[name]));
      }
      if (fields.empty()) throw std::runtime_error("one of the " + key + " is empty");
      editor.InsertTable(montage, key, place, fields);
      stays.insert(stays.begin() + static_cast<ptrdiff_t>(place++), true);
      ++added;
      continue;
    }
    const auto origin = item["origin"].get<size_t>();
    if (origin >= was.size() || origin + added < place)
      throw std::runtime_error("the " + key + " must keep their order");
    TablePath table = montage;
    table.insert(table.end(), {key, origin + added});
    for (const char* name : kTimelineKeys) ChangeKey(editor, table, name, was[origin], item);
    place = origin + added + 1;
    stays[place - 1] = true;
  }
  for (size_t i = stays.size(); i-- > 0;) {
    if (!stays[i]) editor.EraseTable(montage, key, i);
  }
}

}  // namespace

const Node* ChildOf(const Node& table, std::string_view key) {
  const auto child =
      std::ranges::find(table.children, Fold(key), [](const Node& node) { return Fold(node.key); });
  return child != table.children.end() ? &*child : nullptr;
}

Json WrittenTimeline(const Node& montage) {
  Json timeline = Json::object();
  if (const Node* length = ChildOf(montage, "Length")) timeline["Length"] = ValueToJson(length->value);
  for (const char* key : kTimelineLists) {
    Json& list = timeline[key] = Json::array();
    const Node* written = ChildOf(montage, key);
    for (size_t i = 0; written != nullptr && i < written->children.size(); ++i) {
      list.push_back(Json{{"origin", i}});
      for (const char* name : kTimelineKeys) {
        if (const Node* field = ChildOf(written->children[i], name))
          list.back()[name] = ValueToJson(field->ToValue());
      }
    }
  }
  return timeline;
}

// A byte order mark is recoded like any character.
Result<std::string> ApplyTimeline(const std::string& bytes, const Node& montage, const Json& wanted) {
  const char* big_endian = bytes.starts_with("\xfe\xff") ? "UTF-16BE" : "UTF-8";
  const char* encoding = bytes.starts_with("\xff\xfe") ? "UTF-16LE" : big_endian;
  DocumentEditor editor(Recode(bytes, encoding, "UTF-8").first);
  const TablePath table{"Montages", montage.key};
  const Json was = WrittenTimeline(montage);
  try {
    if (wanted.contains("Length")) ChangeKey(editor, table, "Length", was, wanted);
    for (const char* key : kTimelineLists) ChangeList(editor, table, key, was[key], wanted.at(key));
  } catch (const std::exception& error) {
    return Error{std::string("the change cannot be written into the file as it was saved: ") + error.what()};
  }
  return Recode(editor.Text(), "UTF-8", encoding).first;
}

}  // namespace throng
