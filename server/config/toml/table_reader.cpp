#include "server/config/toml/table_reader.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "common/base/text.h"
#include "common/game/game_definition.h"
#include "server/config/toml/spelling.h"

namespace throng {
namespace {

constexpr size_t kMaxListedChoices = 12;

template <class T>
const T* ValueOf(const Node& node) {
  return node.kind == Node::Kind::kValue ? std::get_if<T>(&node.value) : nullptr;
}

bool IsLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
bool IsNameCharacter(char c) { return IsLetter(c) || (c >= '0' && c <= '9') || c == '_'; }

}  // namespace

bool IsPlainName(std::string_view name) {
  return !name.empty() && name.size() <= kMaxNameBytes && IsLetter(name.front()) &&
         std::ranges::all_of(name, IsNameCharacter);
}

std::string NameRule() {
  return "a name is a letter and then letters, digits or underscores, " + std::to_string(kMaxNameBytes) +
         " at most";
}

std::string ShowKey(std::string_view key) { return IsPlainName(key) ? std::string(key) : Quote(key); }

std::string ExplainRefusal(const Error& error, const Node& node) {
  const std::string cause = error.message.substr(error.message.find_first_not_of(" ."));
  return node.children.empty() ? cause + ", not " + node.Describe() : cause;
}

Result<double> AsNumber(const Node& node, double min, double max, bool whole) {
  double number = std::numeric_limits<double>::quiet_NaN();
  if (const auto* integer = ValueOf<int64_t>(node)) number = static_cast<double>(*integer);
  if (const auto* real = ValueOf<double>(node)) number = *real;
  if (number >= min && number <= max && (!whole || number == std::floor(number))) return number;

  const std::string range = std::string(whole ? "a whole number" : "a number") + " from " +
                            FormatNumber(min) + " to " + FormatNumber(max);
  return Error{"must be " + (min == max ? FormatNumber(min) : range) + ", not " + node.Describe()};
}

const Node* TableReader::Find(std::string_view key) {
  known_.emplace_back(key);
  Note({.key = key});
  return Lookup(key);
}

void TableReader::Note(KeyUse use) const {
  if (!totals_->on_key) return;
  use.table = table_;
  use.written = Lookup(use.key);
  totals_->on_key(use);
}

const Node* TableReader::Lookup(std::string_view key) const {
  const auto child =
      std::ranges::find(table_->children, Fold(key), [](const Node& node) { return Fold(node.key); });
  return child == table_->children.end() ? nullptr : &*child;
}

template <class T>
std::optional<T> TableReader::Plain(std::string_view key, const std::string& expected) {
  const Node* node = Find(key);
  if (node == nullptr) return std::nullopt;
  if (const T* value = ValueOf<T>(*node)) return *value;
  Report(*node, "must be " + expected + ", not " + node->Describe());
  return std::nullopt;
}

std::optional<bool> TableReader::Bool(std::string_view key) {
  Note({.key = key, .form = KeyUse::Form::kBool});
  return Plain<bool>(key, "true or false");
}

std::optional<std::string> TableReader::String(std::string_view key) {
  Note({.key = key, .form = KeyUse::Form::kString});
  return Plain<std::string>(key, "a string");
}

std::optional<int64_t> TableReader::Integer(std::string_view key, int64_t min, int64_t max) {
  const std::optional<double> number = Number(key, static_cast<double>(min), static_cast<double>(max), true);
  return number ? std::optional(static_cast<int64_t>(*number)) : std::nullopt;
}

std::optional<double> TableReader::Number(std::string_view key, double min, double max, bool whole) {
  Note({.key = key, .form = whole ? KeyUse::Form::kInteger : KeyUse::Form::kNumber, .min = min, .max = max});
  const Node* node = Find(key);
  if (node == nullptr) return std::nullopt;
  const Result<double> number = AsNumber(*node, min, max, whole);
  if (number) return *number;
  Report(*node, number.GetError().message);
  return std::nullopt;
}

std::optional<size_t> TableReader::Choice(std::string_view key, std::span<const std::string> choices) {
  Note({.key = key, .form = KeyUse::Form::kChoice, .choices = choices});
  const Node* node = Find(key);
  return node == nullptr ? std::nullopt : Match(*node, *node, choices);
}

std::vector<size_t> TableReader::Choices(std::string_view key, std::span<const std::string> choices) {
  Note({.key = key, .form = KeyUse::Form::kChoices, .choices = choices});
  const Node* node = Find(key);
  if (node == nullptr) return {};
  if (node->kind != Node::Kind::kArray) {
    Report(*node, "must be an array of names, not " + node->Describe());
    return {};
  }
  std::vector<size_t> places;
  for (const Node& element : node->children) {
    const std::optional<size_t> place = Match(*node, element, choices);
    if (!place) continue;
    if (std::ranges::count(places, *place) > 0) {
      Report(*node, "lists " + choices[*place] + " twice");
    } else {
      places.push_back(*place);
    }
  }
  return places;
}

std::optional<size_t> TableReader::Match(const Node& holder, const Node& name,
                                         std::span<const std::string> choices) const {
  const auto* text = ValueOf<std::string>(name);
  if (text == nullptr) {
    Report(holder, "must be a name in quotes, not " + name.Describe());
    return std::nullopt;
  }
  const auto choice = std::ranges::find(choices, Fold(*text), Fold);
  if (choice != choices.end()) return choice - choices.begin();
  std::string help = Suggest(*text, choices);
  if (help.empty() && !choices.empty() && choices.size() <= kMaxListedChoices)
    help = fmt::format("; the choices are {}", fmt::join(choices, ", "));
  Report(holder, "there is no " + Quote(*text) + help);
  return std::nullopt;
}

std::optional<TableReader> TableReader::Table(std::string_view key) {
  Note({.key = key, .form = KeyUse::Form::kTable});
  const Node* node = Find(key);
  return node == nullptr ? std::nullopt : Open(*node);
}

std::vector<TableReader> TableReader::NamedTables(std::string_view key) {
  Note({.key = key, .form = KeyUse::Form::kNamedTables});
  const std::optional<TableReader> outer = Table(key);
  if (!outer) return {};
  std::vector<TableReader> tables;
  for (const Node& child : outer->table_->children) {
    if (!outer->HasName(child)) continue;
    if (std::optional<TableReader> table = outer->Open(child)) tables.push_back(std::move(*table));
  }
  return tables;
}

std::vector<TableReader> TableReader::ListedTables(std::string_view key) {
  Note({.key = key, .form = KeyUse::Form::kListedTables});
  const Node* node = Find(key);
  if (node == nullptr) return {};
  const auto is_table = [](const Node& element) { return element.kind == Node::Kind::kTable; };
  if (node->kind != Node::Kind::kArray || !std::ranges::all_of(node->children, is_table)) {
    Report(*node, "must be an array of tables");
    return {};
  }
  std::vector<TableReader> tables;
  tables.reserve(node->children.size());
  for (const Node& element : node->children)
    tables.push_back({element, *this, PathOf(*node) + "[" + std::to_string(tables.size() + 1) + "]"});
  return tables;
}

bool TableReader::HasName(const Node& child) const {
  if (!IsPlainName(child.key)) Report(child, NameRule());
  return IsPlainName(child.key);
}

std::optional<std::string> TableReader::Name(std::string_view key) {
  std::optional<std::string> name = String(key);
  if (!name || IsPlainName(*name)) return name;
  Report(*Find(key), NameRule());
  return std::nullopt;
}

std::optional<TableReader> TableReader::Open(const Node& child) const {
  if (child.kind == Node::Kind::kTable) return TableReader(child, *this, PathOf(child));
  Report(child, "must be a table, not " + child.Describe());
  return std::nullopt;
}

bool TableReader::Require(std::string_view key) {
  Note({.key = key, .form = KeyUse::Form::kRequired});
  const bool present = Find(key) != nullptr;
  if (!present) Report(std::string(key) + " is missing");
  return present;
}

void TableReader::Report(const std::string& cause) const {
  totals_->problems.Add(Place() + ": " + path_ + ": " + cause);
}

void TableReader::Report(const Node& child, const std::string& cause) const {
  totals_->problems.Add(*file_ + ":" + std::to_string(child.line) + ": " + PathOf(child) + ": " + cause);
}

void TableReader::RejectOthers(const std::string& complaint) const {
  for (const Node& child : table_->children) {
    if (std::ranges::count(known_, Fold(child.key), Fold) == 0)
      Report(child, complaint + Suggest(child.key, known_));
  }
}

bool TableReader::Expand(size_t bytes) const {
  totals_->expanded_bytes += bytes;
  if (totals_->expanded_bytes <= kMaxExpandedBytes) return true;
  Report("with each default filled in and each choice of components made, the game takes more than " +
         std::to_string(kMaxExpandedBytes >> 20) + " MiB");
  return false;
}

std::string TableReader::PathOf(const Node& child) const {
  return path_.empty() ? ShowKey(child.key) : path_ + "." + ShowKey(child.key);
}

}  // namespace throng
