#include "server/config/toml/document.h"

#include <toml++/toml.h>

#include <algorithm>
#include <limits>
#include <map>

#include "common/base/overloaded.h"
#include "common/base/secrets.h"
#include "common/base/text.h"
#include "server/base/text_file.h"

namespace throng {
namespace {

Error At(const std::string& file, int64_t line, const std::string& cause) {
  return {file + ":" + std::to_string(line) + ": " + cause};
}

// The length of the string literal that `text` starts with.
size_t StringLength(std::string_view text) {
  const char quote = text.front();
  const std::string fence(text.starts_with(std::string(3, quote)) ? 3 : 1, quote);
  size_t end = fence.size();
  for (; end < text.size() && !text.substr(end).starts_with(fence); ++end) {
    if (text[end] == '\n' && fence.size() == 1) return end;
    if (text[end] == '\\' && quote == '"') ++end;
  }
  end += fence.size();
  for (int extra = 0; fence.size() == 3 && extra < 2 && end < text.size() && text[end] == quote; ++extra)
    ++end;
  return std::min(end, text.size());
}

// toml++ recurses once for each level and allocates for each value, so a document could use up the stack or
// the memory before it is refused. Each value is a part of a key, or has a comma or a bracket after it.
Result<> CheckSize(std::string_view text, const std::string& file) {
  int brackets = 0;
  int key_parts = 1;
  size_t values = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"' || c == '\'') at += StringLength(text.substr(at)) - 1;
    if (c == '#') at = std::min(text.find('\n', at), text.size()) - 1;
    if (c == '[' || c == '{') ++brackets;
    if (c == ']' || c == '}') brackets = std::max(brackets - 1, 0);
    if (c == '.') ++key_parts;
    if (c == ',') ++values;
    if (c == '=' || c == ']') values += key_parts;
    if (c == '\n' || c == '=' || c == ',' || c == ']') key_parts = 1;
    const bool too_deep = brackets > kMaxDocumentDepth || key_parts > kMaxDocumentDepth;
    if (too_deep || values > kMaxDocumentValues) {
      return At(file, 1 + std::ranges::count(text.substr(0, at), '\n'),
                too_deep
                    ? "nested more deeply than the limit of " + std::to_string(kMaxDocumentDepth) + " levels"
                    : "the file has more than the limit of " + std::to_string(kMaxDocumentValues) +
                          " keys and values; split it");
    }
  }
  return {};
}

Node Convert(const toml::node& source, std::string_view key) {
  Node node{.kind = Node::Kind::kValue,
            .key = std::string(key),
            .line = static_cast<int>(source.source().begin.line),
            .column = static_cast<int>(source.source().begin.column)};
  if (const auto* table = source.as_table()) {
    node.kind = Node::Kind::kTable;
    node.children.reserve(table->size());
    for (const auto& [name, child] : *table) node.children.push_back(Convert(child, name.str()));
  } else if (const auto* array = source.as_array()) {
    node.kind = Node::Kind::kArray;
    node.children.reserve(array->size());
    for (const toml::node& element : *array) node.children.push_back(Convert(element, {}));
  } else if (const auto* flag = source.as_boolean()) {
    node.value = flag->get();
  } else if (const auto* integer = source.as_integer()) {
    node.value = integer->get();
  } else if (const auto* real = source.as_floating_point()) {
    node.value = real->get();
  } else if (const auto* text = source.as_string()) {
    node.value = text->get();
  } else {
    node.kind = Node::Kind::kDate;
  }
  return node;
}

Result<> MergeSpellings(Node& node, const std::string& file) {
  if (node.kind == Node::Kind::kTable) {
    std::ranges::stable_sort(node.children, {},
                             [](const Node& child) { return std::pair(child.line, child.column); });
    std::vector<Node> merged;
    merged.reserve(node.children.size());
    std::map<std::string, size_t> places;
    for (Node& child : node.children) {
      const auto [place, fresh] = places.try_emplace(Fold(child.key), merged.size());
      if (fresh) {
        merged.push_back(std::move(child));
        continue;
      }
      Node& first = merged[place->second];
      if (first.kind != Node::Kind::kTable || child.kind != Node::Kind::kTable) {
        return At(
            file, child.line,
            Quote(child.key) + " repeats " + Quote(first.key) + " of line " + std::to_string(first.line));
      }
      std::ranges::move(child.children, std::back_inserter(first.children));
    }
    node.children = std::move(merged);
  }
  for (Node& child : node.children) {
    if (Result<> merged = MergeSpellings(child, file); !merged) return merged;
  }
  return {};
}

std::string_view LineOf(std::string_view text, size_t line) {
  for (; line > 1 && text.find('\n') != std::string_view::npos; --line)
    text.remove_prefix(text.find('\n') + 1);
  return Trim(text.substr(0, text.find('\n')));
}

std::string OnOneLine(std::string_view text) {
  std::string line(text);
  std::ranges::replace_if(line, [](char c) { return static_cast<uint8_t>(c) < ' '; }, '?');
  return line;
}

}  // namespace

std::string Node::Describe() const {
  if (kind == Kind::kTable) return "a table";
  if (kind == Kind::kArray) return "an array";
  if (kind == Kind::kDate) return "a date or time";
  return std::visit(Overloaded{[](bool flag) { return std::string(flag ? "true" : "false"); },
                               [](int64_t integer) { return std::to_string(integer); },
                               [](double real) { return FormatNumber(real); },
                               [](const std::string& text) { return "the string " + Quote(text); },
                               [](const auto& /*not_in_toml*/) { return std::string("a value"); }},
                    value);
}

Value Node::ToValue() const {
  if (kind == Kind::kValue) return value;
  if (kind == Kind::kDate) return std::numeric_limits<double>::quiet_NaN();
  List list;
  Record record;
  for (const Node& child : children) {
    if (kind == Kind::kArray) list.push_back(child.ToValue());
    if (kind == Kind::kTable) record.push_back({child.key, child.ToValue()});
  }
  if (kind == Kind::kArray) return list;
  return record;
}

size_t Node::CountValues() const {
  size_t count = 1;
  for (const Node& child : children) count += child.CountValues();
  return count;
}

Result<Node> ParseDocument(std::string_view text, const std::string& file) {
  if (const Result<> fits = CheckSize(text, file); !fits) return fits.GetError();
  try {
    Node root = Convert(toml::parse(text), {});
    if (const Result<> merged = MergeSpellings(root, file); !merged) return merged.GetError();
    return root;
  } catch (const toml::parse_error& error) {
    const size_t line = error.source().begin.line;
    const std::string_view source = LineOf(text, line);
    const char* hint =
        source.find("\xc2\xa0") != std::string_view::npos ? " (the line has a no-break space)" : "";
    return At(file, static_cast<int64_t>(line),
              "not valid TOML at " + Quote(HideSecrets(source)) + hint + ": " +
                  HideSecrets(OnOneLine(error.description())));
  }
}

Result<Node> ReadDocument(const std::filesystem::path& file, size_t max_bytes) {
  const Result<std::string> text = ReadTextFile(file, max_bytes);
  if (!text) return text.GetError();
  return ParseDocument(*text, file.string());
}

}  // namespace throng
