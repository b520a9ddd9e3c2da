// Reads typed values from one table of a document, and reports each mistake with its file, line and key.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "server/config/toml/document.h"
#include "server/config/toml/problems.h"

namespace throng {

// A little text can stand for much: each element of an array gets its fields' defaults, and each choice of a
// type's components a copy of its members.
inline constexpr size_t kMaxExpandedBytes = size_t{128} << 20;

// A reader's question about one key. All of them together describe the format.
struct KeyUse {
  enum class Form : uint8_t {
    kAny,
    kRequired,
    kBool,
    kInteger,
    kNumber,
    kString,
    kChoice,
    kChoices,
    kTable,
    kNamedTables,
    kListedTables,
    kShared,  // from here on the table is read as many others are. The key names that part of the format.
  };

  const Node* table = nullptr;
  std::string_view key;
  Form form{};
  const Node* written = nullptr;
  double min = 0;
  double max = 0;
  std::span<const std::string> choices;
};

// What the readers of one game's files add to.
struct LoadTotals {
  Problems problems;
  size_t expanded_bytes = 0;
  std::function<void(const KeyUse&)> on_key;
};

// A getter returns nothing for a key that is absent, or that is wrong and has been reported.
class TableReader {
 public:
  TableReader(const Node& document, const std::string& file, LoadTotals& totals)
      : table_(&document), file_(std::make_shared<const std::string>(file)), totals_(&totals) {}

  const std::string& Key() const { return table_->key; }
  const std::string& File() const { return *file_; }
  std::string Place() const { return *file_ + ":" + std::to_string(table_->line); }

  const Node* Find(std::string_view key);

  std::optional<bool> Bool(std::string_view key);
  std::optional<int64_t> Integer(std::string_view key, int64_t min, int64_t max);
  std::optional<double> Number(std::string_view key, double min, double max, bool whole = false);
  std::optional<std::string> String(std::string_view key);

  // The place in `choices` of the string under `key`, however it is spelt.
  std::optional<size_t> Choice(std::string_view key, std::span<const std::string> choices);
  std::vector<size_t> Choices(std::string_view key, std::span<const std::string> choices);

  // `names` are in the order of the enumeration.
  template <class T>
  T Enum(std::string_view key, const std::vector<std::string>& names, T usual) {
    return static_cast<T>(Choice(key, names).value_or(IndexOf(usual)));
  }

  std::optional<TableReader> Table(std::string_view key);

  // The tables inside `key`, whose own keys are names that the user chose.
  std::vector<TableReader> NamedTables(std::string_view key);

  // The tables in the array under `key`.
  std::vector<TableReader> ListedTables(std::string_view key);

  // The name in quotes under `key`.
  std::optional<std::string> Name(std::string_view key);

  const std::vector<Node>& Children() const { return table_->children; }

  // Reports a child whose key is no name.
  bool HasName(const Node& child) const;

  // Reports a key that is absent.
  bool Require(std::string_view key);

  void Report(const std::string& cause) const;
  void Report(const Node& child, const std::string& cause) const;

  // For a function that reads tables in many places, and within one another.
  void BeginShared(std::string_view name) const { Note({.key = name, .form = KeyUse::Form::kShared}); }

  // Reports each key that no getter has asked for.
  void RejectOthers(const std::string& complaint = "unknown key") const;

  // Before this table's text is made into so many bytes. It reports if the game has no room for them.
  bool Expand(size_t bytes) const;

  int ProblemCount() const { return totals_->problems.Count(); }

 private:
  TableReader(const Node& table, const TableReader& parent, std::string path)
      : table_(&table), file_(parent.file_), path_(std::move(path)), totals_(parent.totals_) {}

  template <class T>
  std::optional<T> Plain(std::string_view key, const std::string& expected);
  std::optional<size_t> Match(const Node& holder, const Node& name,
                              std::span<const std::string> choices) const;
  std::optional<TableReader> Open(const Node& child) const;
  std::string PathOf(const Node& child) const;
  const Node* Lookup(std::string_view key) const;
  void Note(KeyUse use) const;

  const Node* table_;
  std::shared_ptr<const std::string> file_;
  std::string path_;
  LoadTotals* totals_;
  std::vector<std::string> known_;
};

template <class Id>
std::vector<Id> ReadIds(TableReader& table, std::string_view key, std::span<const std::string> names) {
  std::vector<Id> ids;
  for (const size_t place : table.Choices(key, names)) ids.push_back(static_cast<Id>(place));
  return ids;
}

// The node's value as a number in a range, or what it should have been.
Result<double> AsNumber(const Node& node, double min, double max, bool whole);

// Why Store refused the node's value, for a type without a name.
std::string ExplainRefusal(const Error& error, const Node& node);

// A letter, and then letters, digits or underscores.
bool IsPlainName(std::string_view name);
std::string NameRule();

// A key for a message: bare if it is plain, and otherwise quoted.
std::string ShowKey(std::string_view key);

}  // namespace throng
