// Recorded movement: a table of text with the columns time, id, x and y, and perhaps z and yaw.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/result.h"

namespace throng {

inline constexpr size_t kMaxTraceBytes = size_t{256} << 20;
inline constexpr size_t kMaxTraceRows = 10'000'000;
inline constexpr size_t kMaxTracePeople = 60'000;

// Seconds, metres and degrees.
struct TracePoint {
  double time = 0;
  double x = 0;
  double y = 0;
  double z = 0;
  std::optional<double> yaw;

  auto operator<=>(const TracePoint&) const = default;
};

// One person's points, at least one, in the order of time.
using Track = std::vector<TracePoint>;

// At least one track. Their order does not depend on that of the rows.
using Trace = std::vector<Track>;

Result<Trace> ParseTrace(std::string_view text, const std::string& file);
Result<Trace> ReadTrace(const std::filesystem::path& file);

}  // namespace throng
