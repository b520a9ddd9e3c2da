// Changes single values in the text of a TOML file, and leaves every other byte as it is.
#pragma once

#include <string>
#include <variant>
#include <vector>

namespace throng {

// Keys, in any spelling, and places in arrays.
using TablePath = std::vector<std::variant<std::string, size_t>>;

// Keys, with their values as TOML has them.
using WrittenFields = std::vector<std::pair<std::string, std::string>>;

// The text is a document that ParseDocument takes. What is added follows the style of its neighbours. Each
// function throws std::runtime_error if the table is not there, or an earlier value was not TOML.
class DocumentEditor {
 public:
  explicit DocumentEditor(std::string text);

  void Set(const TablePath& table, const std::string& key, const std::string& value);
  void Erase(const TablePath& table, const std::string& key);

  // For the array of tables under the key. It need not exist before the first.
  void InsertTable(const TablePath& table, const std::string& key, size_t place, const WrittenFields& fields);
  void EraseTable(const TablePath& table, const std::string& key, size_t place);

  std::string Text() const { return mark_ + text_; }

 private:
  class Layout;

  void InsertElement(size_t neighbour_begin, size_t neighbour_end, bool is_before,
                     const std::string& element);
  void EraseItem(size_t begin, size_t end);
  void EraseText(size_t begin, size_t end);

  std::string mark_;  // of the byte order
  std::string text_;
  std::string line_end_;
};

}  // namespace throng
