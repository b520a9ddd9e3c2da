// Splits delimited text into rows and cells, with quotes as spreadsheets write them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace throng {

class CsvReader {
 public:
  CsvReader(std::string_view text, char delimiter) : rest_(text), delimiter_(delimiter) {}

  // Moves to the next row that has something in it. Returns false at the end.
  bool Next();

  // Trimmed, and without the empty ones at the end.
  const std::vector<std::string>& Cells() const { return cells_; }

  // Where the row began.
  size_t Line() const { return line_; }

  bool HasOpenQuote() const { return open_quote_; }

 private:
  void ReadRow();

  std::string_view rest_;
  char delimiter_;
  std::vector<std::string> cells_;
  size_t line_ = 0;
  size_t next_line_ = 1;
  bool open_quote_ = false;
};

}  // namespace throng
