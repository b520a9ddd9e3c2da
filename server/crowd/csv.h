// Splits delimited text into rows and cells, with quotes as spreadsheets write them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace throng {

class CsvReader {
 public:
  static constexpr size_t kMaxRowBytes = size_t{1} << 20;

  // As a delimiter it stands for any run of spaces and tabs, so only quotes make an empty cell.
  static constexpr char kBlanks = ' ';

  CsvReader(std::string_view text, char delimiter) : rest_(text), delimiter_(delimiter) {}

  // Moves to the next row that has something in it, or is too long. Returns false at the end.
  bool Next();

  // Trimmed, and without the empty ones that delimiters at the end make.
  const std::vector<std::string>& Cells() const { return cells_; }

  // Where the row began.
  size_t Line() const { return line_; }

  bool SplitsAtBlanks() const { return delimiter_ == kBlanks; }
  bool HasOpenQuote() const { return open_quote_; }
  bool IsTooLong() const { return row_bytes_ > kMaxRowBytes; }

 private:
  void ReadRow();

  std::string_view rest_;
  char delimiter_;
  std::vector<std::string> cells_;
  size_t line_ = 0;
  size_t next_line_ = 1;
  size_t row_bytes_ = 0;
  bool open_quote_ = false;
};

}  // namespace throng
