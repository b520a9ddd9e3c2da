#include "server/crowd/csv.h"

#include <utility>

#include "common/base/text.h"

namespace throng {
namespace {

// Spreadsheets and web pages pad with no-break spaces.
std::string TrimCell(std::string_view cell) {
  constexpr std::string_view kNoBreakSpace = "\xc2\xa0";
  for (cell = Trim(cell); cell.starts_with(kNoBreakSpace); cell = Trim(cell))
    cell.remove_prefix(kNoBreakSpace.size());
  for (; cell.ends_with(kNoBreakSpace); cell = Trim(cell)) cell.remove_suffix(kNoBreakSpace.size());
  return std::string(cell);
}

}  // namespace

bool CsvReader::Next() {
  while (!rest_.empty()) {
    ReadRow();
    while (!SplitsAtBlanks() && !cells_.empty() && cells_.back().empty()) cells_.pop_back();
    if (!cells_.empty() || IsTooLong()) return true;
  }
  return false;
}

void CsvReader::ReadRow() {
  line_ = next_line_;
  cells_.clear();
  std::string cell;
  bool quoted = false;
  const auto end_cell = [&] {
    cells_.push_back(TrimCell(std::exchange(cell, {})));
    if (!std::exchange(quoted, false) && SplitsAtBlanks() && cells_.back().empty()) cells_.pop_back();
  };
  for (row_bytes_ = 0; !rest_.empty() && !IsTooLong(); ++row_bytes_) {
    const char c = rest_.front();
    rest_.remove_prefix(1);
    if (c == '\n') ++next_line_;
    if (c == '"' && open_quote_ && rest_.starts_with('"')) {
      cell += c;
      rest_.remove_prefix(1);
    } else if (c == '"' && (open_quote_ || Trim(cell).empty())) {
      open_quote_ = !open_quote_;
      quoted = true;
    } else if (open_quote_ || (c != delimiter_ && c != '\n' && (c != '\t' || !SplitsAtBlanks()))) {
      cell += c;
    } else if (c == '\n') {
      break;
    } else {
      end_cell();
    }
  }
  end_cell();
}

}  // namespace throng
