#include "server/crowd/trace.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <map>
#include <utility>

#include "common/base/text.h"
#include "common/movement/pose.h"
#include "server/base/text_file.h"
#include "server/crowd/csv.h"

namespace throng {
namespace {

constexpr size_t kMaxTitleRows = 50;
constexpr size_t kAbsent = SIZE_MAX;

struct ColumnKind {
  std::string_view name;
  std::array<std::string_view, 4> units;  // the first names the only unit, and the rest spell it otherwise
  double limit = 0;
};

enum Column : uint8_t { kTime, kId, kX, kY, kZ, kYaw, kColumnCount };
constexpr size_t kRequiredColumns = kZ;
constexpr std::array<std::string_view, 4> kMetres{"metres", "meters", "m"};
constexpr std::array<ColumnKind, kColumnCount> kColumns{{{"time", {"seconds", "sec", "s"}, 1e10},
                                                         {"id", {}, 0},
                                                         {"x", kMetres, kWorldExtentMetres},
                                                         {"y", kMetres, kWorldExtentMetres},
                                                         {"z", kMetres, kWorldExtentMetres},
                                                         {"yaw", {"degrees", "deg", "°"}, 1e9}}};

// "X (m)" as "x" and "m".
std::pair<std::string, std::string> SplitHeading(std::string_view heading) {
  if (heading.starts_with('#')) heading.remove_prefix(1);
  const size_t open = std::min(heading.find_first_of("([/"), heading.size());
  const std::string_view unit = heading.substr(std::min(open + 1, heading.size()));
  return {Fold(Trim(heading.substr(0, open))), Fold(unit.substr(0, unit.find_first_of(")]")))};
}

size_t RequiredColumnsIn(const std::vector<std::string>& cells) {
  return static_cast<size_t>(
      std::count_if(kColumns.begin(), kColumns.begin() + kRequiredColumns, [&](const auto& column) {
        return std::ranges::any_of(
            cells, [&](const std::string& cell) { return SplitHeading(cell).first == column.name; });
      }));
}

// Blanks also split "x (m)", and set apart what leads "# columns: time id x y".
std::vector<std::string> HeadingsOf(const CsvReader& header) {
  if (!header.SplitsAtBlanks()) return header.Cells();
  std::vector<std::string> headings;
  for (const std::string& word : header.Cells()) {
    if (headings.empty() && (word == "#" || word.ends_with(':'))) continue;
    if (!headings.empty() && word.find_first_of("([") == 0) {
      headings.back() += " " + word;
    } else {
      headings.push_back(word);
    }
  }
  return headings;
}

// A spreadsheet's #N/A is not one.
bool IsComment(const CsvReader& row, size_t columns) {
  if (row.Cells().empty()) return false;
  const std::string& first = row.Cells().front();
  if (row.SplitsAtBlanks()) return first == "#" || (first.starts_with('#') && row.Cells().size() != columns);
  return first.starts_with("# ") || (first.starts_with('#') && row.Cells().size() == 1);
}

bool SplitsTheRowBelow(CsvReader reader) {
  for (const size_t columns = HeadingsOf(reader).size(); reader.Next();) {
    if (!IsComment(reader, columns)) return reader.Cells().size() > 1;
  }
  return true;
}

// A reader at the row that looks most like the header, with the delimiter that makes it so. A header with
// tabs may stand over rows with spaces.
std::optional<CsvReader> FindHeader(std::string_view text) {
  std::optional<CsvReader> best;
  size_t best_count = 0;
  for (const char delimiter : {',', ';', '\t', '|', CsvReader::kBlanks}) {
    CsvReader reader(text, delimiter);
    for (size_t row = 0; row <= kMaxTitleRows && reader.Next(); ++row) {
      const size_t count = RequiredColumnsIn(HeadingsOf(reader));
      if (count == kRequiredColumns && SplitsTheRowBelow(reader)) return reader;
      if (count > best_count) best = reader;
      best_count = std::max(best_count, count);
    }
  }
  return best;
}

class TraceParser {
 public:
  TraceParser(CsvReader at_header, const std::string& file)
      : reader_(std::move(at_header)),
        file_(file),
        header_row_(reader_.Cells()),
        header_(HeadingsOf(reader_)) {}

  Result<Trace> Parse() {
    if (const Result<> mapped = MapColumns(); !mapped) return mapped.GetError();
    while (reader_.Next()) {
      if (reader_.HasOpenQuote()) return Refuse("a quote is never closed");
      if (reader_.IsTooLong())
        return Refuse("the row is longer than " + std::to_string(CsvReader::kMaxRowBytes >> 20) + " MiB");
      if (IsComment(reader_, header_.size()) || IsUnitsRow() || reader_.Cells() == header_row_) continue;
      if (const Result<> read = ReadRow(); !read) return read.GetError();
    }
    return Finish();
  }

 private:
  struct Row {
    TracePoint point;
    size_t line = 0;
  };

  Error Refuse(const std::string& cause, size_t line = 0) const {
    return {file_ + ":" + std::to_string(line != 0 ? line : reader_.Line()) + ": " + cause};
  }

  Result<> MapColumns() {
    places_.fill(kAbsent);
    for (size_t place = 0; place < header_.size(); ++place) {
      const auto [name, unit] = SplitHeading(header_[place]);
      const auto* kind = std::ranges::find(kColumns, name, &ColumnKind::name);
      if (kind == kColumns.end()) continue;
      const auto column = static_cast<size_t>(kind - kColumns.begin());
      if (std::exchange(places_[column], place) != kAbsent)
        return Refuse("there are two columns named " + name);
      if (!unit.empty() && column != kId && std::ranges::count(kind->units, unit) == 0) {
        return Refuse("the column " + Quote(header_[place]) + " must be in " +
                      std::string(kind->units.front()));
      }
    }
    for (size_t column = 0; column < kRequiredColumns; ++column) {
      if (places_[column] != kAbsent) continue;
      return Refuse("there is no column named " + std::string(kColumns[column].name) +
                    "; a trace needs time, id, x and y");
    }
    return {};
  }

  std::string CellOf(size_t column) const {
    return places_[column] < reader_.Cells().size() ? reader_.Cells()[places_[column]] : std::string();
  }

  bool IsUnitsRow() const {
    return people_.empty() && std::ranges::all_of(std::array{kTime, kX, kY, kZ, kYaw}, [this](Column column) {
             const std::string cell = CellOf(column);
             const std::string unit = cell.find_first_of("([") == 0 ? SplitHeading(cell).second : Fold(cell);
             return std::ranges::count(kColumns[column].units, unit) > 0;
           });
  }

  // A file has one decimal mark. If both appear, one groups thousands, and which is which would be a guess.
  Result<double> NumberOf(size_t column) {
    const std::string cell = CellOf(column);
    const std::string name(kColumns[column].name);
    if (cell.empty()) return Refuse(name + " is empty");
    std::string digits = cell.starts_with("−") ? "-" + cell.substr(std::string_view("−").size()) : cell;
    for (char& c : digits) {
      if (c != '.' && c != ',') continue;
      if (decimal_mark_ != 0 && c != decimal_mark_) {
        return Refuse(name + " is " + Quote(cell) +
                      ", and the file mixes points and commas in numbers; use one " +
                      "decimal mark and no thousands separator");
      }
      decimal_mark_ = std::exchange(c, '.');
    }
    const std::optional<double> number = ParseNumber(digits);
    if (!number) return Refuse(name + " must be a number, not " + Quote(cell));
    if (std::abs(*number) > kColumns[column].limit) {
      return Refuse(name + " is " + Quote(cell) + ", beyond the limit of " +
                    FormatNumber(kColumns[column].limit));
    }
    return *number;
  }

  Result<> ReadRow() {
    if (++rows_ > kMaxTraceRows) return Refuse("more than " + std::to_string(kMaxTraceRows) + " rows");
    if (reader_.SplitsAtBlanks() && reader_.Cells().size() != header_.size()) {
      return Refuse("the row has " + std::to_string(reader_.Cells().size()) + " cells and the header " +
                    std::to_string(header_.size()) +
                    "; with spaces between the columns, a cell that is empty or has a space needs quotes");
    }
    if (reader_.Cells().size() > header_.size()) {
      return Refuse(
          "the row has more cells than the header; numbers with decimal commas need quotes or semicolons");
    }
    std::array<double, kColumnCount> numbers{};
    for (const Column column : {kTime, kX, kY, kZ, kYaw}) {
      if (column >= kRequiredColumns && CellOf(column).empty()) continue;
      const Result<double> number = NumberOf(column);
      if (!number) return number.GetError();
      numbers[column] = *number;
    }
    const std::string id = CellOf(kId);
    if (id.empty()) return Refuse("id is empty");

    // "7", "007" and "7.0" are one person. A long id stays text, since a double would round it.
    const std::optional<double> numeric_id = id.size() < 15 ? ParseNumber(id) : std::nullopt;
    TracePoint point{numbers[kTime], numbers[kX], numbers[kY], numbers[kZ]};
    if (!CellOf(kYaw).empty()) point.yaw = numbers[kYaw];
    people_[numeric_id ? FormatNumber(*numeric_id) : id].push_back({point, reader_.Line()});
    if (people_.size() > kMaxTracePeople)
      return Refuse("more than " + std::to_string(kMaxTracePeople) + " ids");
    return {};
  }

  Result<Trace> Finish() {
    if (people_.empty()) return Error{file_ + ": there are no rows below the header"};
    Trace trace;
    for (auto& [id, rows] : people_) {
      std::ranges::sort(rows, {}, [](const Row& row) { return std::pair(row.point.time, row.line); });
      Track& track = trace.emplace_back();
      track.reserve(rows.size());
      for (const Row& row : rows) {
        if (track.empty() || track.back().time != row.point.time) track.push_back(row.point);
        if (track.back() == row.point) continue;
        return Refuse("id " + Quote(id) + " is in two places at time " + FormatNumber(row.point.time),
                      row.line);
      }
    }
    std::ranges::sort(trace);
    return trace;
  }

  CsvReader reader_;
  const std::string& file_;
  std::vector<std::string> header_row_;
  std::vector<std::string> header_;
  std::array<size_t, kColumnCount> places_{};
  char decimal_mark_ = 0;
  size_t rows_ = 0;
  std::map<std::string, std::deque<Row>> people_;  // a growing vector would hold up to three times as much
};

}  // namespace

Result<Trace> ParseTrace(std::string_view text, const std::string& file) {
  std::optional<CsvReader> header = FindHeader(text);
  if (!header) return Error{file + ": there is no header row with the columns time, id, x and y"};
  return TraceParser(std::move(*header), file).Parse();
}

Result<Trace> ReadTrace(const std::filesystem::path& file) {
  const Result<std::string> text = ReadTextFile(file, kMaxTraceBytes);
  if (!text) return text.GetError();
  return ParseTrace(*text, file.string());
}

}  // namespace throng
