#include "server/config/toml/document_editor.h"

#include <toml++/toml.h>

#include <algorithm>
#include <map>
#include <span>
#include <stdexcept>

#include "common/base/text.h"

namespace throng {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
constexpr const char* kBlanks = " \t";

size_t LineStart(const std::string& text, size_t at) { return at == 0 ? 0 : text.rfind('\n', at - 1) + 1; }

// Before its line end.
size_t LineStop(const std::string& text, size_t at) {
  return std::min(text.find_first_of("\r\n", at), text.size());
}

size_t AfterBlanks(const std::string& text, size_t at) {
  return std::min(text.find_first_not_of(kBlanks, at), text.size());
}

bool BeginsLine(const std::string& text, size_t at) { return AfterBlanks(text, LineStart(text, at)) == at; }

// Past blanks, line ends and comments.
size_t NextToken(const std::string& text, size_t at) {
  at = text.find_first_not_of(" \t\r\n", at);
  return at < text.size() && text[at] == '#' ? NextToken(text, LineStop(text, at))
                                             : std::min(at, text.size());
}

// Whether it is written after an equals sign, and not under headers or as dotted keys.
bool IsWrittenWhole(const toml::node& node) {
  const toml::array* array = node.as_array();
  const toml::table* table =
      array != nullptr && !array->empty() ? array->front().as_table() : node.as_table();
  return table == nullptr || table->is_inline();
}

}  // namespace

// Where the parts of one table are in the text. Other spellings of its name are the same table.
class DocumentEditor::Layout {
 public:
  struct Entry {
    const toml::node* value = nullptr;
    size_t statement = 0;  // where its dotted key begins
    size_t key = 0;        // and the last part of that
    size_t begin = 0;
    size_t end = 0;
    bool is_inline = false;
  };

  Layout(const std::string& text, const TablePath& path) : text_(text), root_(toml::parse(text)) {
    for (size_t at = text.find('\n'); at != std::string::npos; at = text.find('\n', at + 1))
      lines_.push_back(at + 1);
    Visit(root_, path, false);
  }

  const Entry* Find(const std::string& key) const {
    const auto found = entries_.find(Fold(key));
    return found != entries_.end() ? &found->second : nullptr;
  }

  // Those that are written whole, in the order of the text.
  std::vector<Entry> Statements() const {
    std::vector<Entry> list;
    for (const auto& [key, entry] : entries_) {
      if (IsWrittenWhole(*entry.value)) list.push_back(entry);
    }
    if (list.empty()) throw std::runtime_error("the table has no key to write another beside");
    std::ranges::sort(list, {}, &Entry::begin);
    return list;
  }

  // A column counts characters.
  size_t OffsetOf(toml::source_position position) const {
    size_t at = lines_.at(position.line - 1);
    for (size_t column = 1; column < position.column && at < text_.size(); ++column) {
      for (++at; at < text_.size() && (static_cast<uint8_t>(text_[at]) & 0xc0) == 0x80;) ++at;
    }
    return at;
  }

 private:
  void Visit(const toml::node& node, std::span<const TablePath::value_type> path, bool is_inline) {
    const toml::table* table = node.as_table();
    if (const size_t* place = path.empty() ? nullptr : std::get_if<size_t>(&path.front())) {
      if (const toml::array* array = node.as_array(); array != nullptr && *place < array->size())
        Visit((*array)[*place], path.subspan(1), is_inline);
    } else if (table != nullptr) {
      for (const auto& [key, child] : *table) {
        if (path.empty()) Add(key, child, is_inline || table->is_inline());
        if (!path.empty() && Fold(key.str()) == Fold(std::get<std::string>(path.front())))
          Visit(child, path.subspan(1), is_inline || table->is_inline());
      }
    }
  }

  void Add(const toml::key& key, const toml::node& value, bool is_inline) {
    const size_t at = OffsetOf(key.source().begin);
    const size_t statement =
        AfterBlanks(text_, is_inline ? text_.find_last_of("{,", at) + 1 : LineStart(text_, at));
    entries_[Fold(key.str())] = {
        &value, statement, at, OffsetOf(value.source().begin), OffsetOf(value.source().end), is_inline};
  }

  const std::string& text_;
  toml::table root_;
  std::vector<size_t> lines_{0};
  std::map<std::string, Entry> entries_;
};

DocumentEditor::DocumentEditor(std::string text) : text_(std::move(text)) {
  for (; text_.starts_with(kByteOrderMark); text_.erase(0, kByteOrderMark.size())) mark_ += kByteOrderMark;
  line_end_ = text_.find("\r\n") != std::string::npos ? "\r\n" : "\n";
}

void DocumentEditor::Set(const TablePath& table, const std::string& key, const std::string& value) {
  const Layout layout(text_, table);
  if (const Layout::Entry* entry = layout.Find(key)) {
    const std::string old = text_.substr(entry->begin, entry->end - entry->begin);
    // A list of names keeps the comments that were in it.
    std::string comments;
    const bool is_list = old.starts_with('[') && value.starts_with('[');
    for (size_t at = old.find('#'); is_list && at != std::string::npos; at = old.find('#', LineStop(old, at)))
      comments += " " + old.substr(at, LineStop(old, at) - at) + line_end_;
    text_.replace(entry->begin, old.size(), is_list ? "[" + comments + value.substr(1) : value);
    return;
  }
  const Layout::Entry last = layout.Statements().back();
  const size_t from = last.is_inline ? last.statement : LineStart(text_, last.statement);
  const std::string statement = text_.substr(from, last.key - from) + key + " = " + value;
  text_.insert(last.is_inline ? last.end : LineStop(text_, last.end),
               (last.is_inline ? ", " : line_end_) + statement);
}

void DocumentEditor::Erase(const TablePath& table, const std::string& key) {
  const Layout layout(text_, table);
  if (const Layout::Entry* entry = layout.Find(key))
    entry->is_inline ? EraseItem(entry->statement, entry->end)
                     : EraseText(entry->statement, AfterBlanks(text_, entry->end));
}

void DocumentEditor::InsertTable(const TablePath& table, const std::string& key, size_t place,
                                 const WrittenFields& fields) {
  std::string element;
  for (const auto& [name, value] : fields)
    element.append(element.empty() ? "{ " : ", ").append(name).append(" = ").append(value);
  element += " }";
  const Layout layout(text_, table);
  const Layout::Entry* entry = layout.Find(key);
  const toml::array* array = entry != nullptr ? entry->value->as_array() : nullptr;
  if (array == nullptr)
    return Set(table, key,
               layout.Statements().back().is_inline
                   ? "[" + element + "]"
                   : "[" + line_end_ + "  " + element + "," + line_end_ + "]");
  if (array->empty()) {
    text_.insert(entry->begin + 1, element);
    return;
  }

  const size_t beside = place == 0 ? 0 : place - 1;
  const toml::source_region& neighbour = array->at(beside).source();
  const size_t begin = layout.OffsetOf(neighbour.begin);
  if (IsWrittenWhole(*array))
    return InsertElement(begin, layout.OffsetOf(neighbour.end), place == 0, element);

  const size_t line = LineStart(text_, begin);
  std::string block = text_.substr(line, text_.find("]]", begin) + 2 - line);
  for (const auto& [name, value] : fields) block.append(line_end_).append(name).append(" = ").append(value);
  TablePath inner = table;
  inner.insert(inner.end(), {key, beside});
  place == 0 ? text_.insert(line, block + line_end_ + line_end_)
             : text_.insert(LineStop(text_, Layout(text_, inner).Statements().back().end),
                            line_end_ + line_end_ + block);
}

void DocumentEditor::InsertElement(size_t neighbour_begin, size_t neighbour_end, bool is_before,
                                   const std::string& element) {
  const size_t line = LineStart(text_, neighbour_begin);
  const bool has_own_line = BeginsLine(text_, neighbour_begin);
  const std::string new_line = line_end_ + text_.substr(line, neighbour_begin - line);
  if (is_before) {
    text_.insert(neighbour_begin, element + "," + (has_own_line ? new_line : " "));
    return;
  }
  const size_t next = NextToken(text_, neighbour_end);
  const bool has_comma = text_[next] == ',';
  const size_t stop = LineStop(text_, neighbour_end);
  if (!has_own_line || (has_comma ? next > stop || NextToken(text_, next + 1) < stop : next < stop)) {
    text_.insert(neighbour_end, ", " + element);
    return;
  }
  text_.insert(stop, new_line + element + (has_comma ? "," : ""));
  if (!has_comma) text_.insert(neighbour_end, ",");
}

void DocumentEditor::EraseTable(const TablePath& table, const std::string& key, size_t place) {
  const Layout layout(text_, table);
  const Layout::Entry* entry = layout.Find(key);
  if (entry == nullptr || !entry->value->is_array()) throw std::runtime_error("there is no array " + key);
  const toml::source_region& element = entry->value->as_array()->at(place).source();
  const size_t begin = layout.OffsetOf(element.begin);
  if (IsWrittenWhole(*entry->value)) return EraseItem(begin, layout.OffsetOf(element.end));

  TablePath inner = table;
  inner.insert(inner.end(), {key, place});
  std::vector<Layout::Entry> statements = Layout(text_, inner).Statements();
  for (; !statements.empty(); statements.pop_back())
    EraseText(statements.back().statement, AfterBlanks(text_, statements.back().end));
  EraseText(begin, AfterBlanks(text_, text_.find("]]", begin) + 2));
}

// One of an inline table or an array, with a comma.
void DocumentEditor::EraseItem(size_t begin, size_t end) {
  if (const size_t next = NextToken(text_, end); text_[next] == ',') {
    text_.erase(next, 1);
    return EraseText(begin, AfterBlanks(text_, end));
  }
  const size_t before = text_.find_last_not_of(kBlanks, begin - 1);
  EraseText(text_[before] == ',' ? before : begin, end);
}

// With its line, if nothing else is on that.
void DocumentEditor::EraseText(size_t begin, size_t end) {
  if (BeginsLine(text_, begin) && AfterBlanks(text_, end) == LineStop(text_, end)) {
    begin = LineStart(text_, begin);
    end = std::min(text_.find('\n', end), text_.size() - 1) + 1;
  }
  text_.erase(begin, end - begin);
}

}  // namespace throng
