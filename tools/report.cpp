#include "tools/report.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cmath>
#include <iostream>

#include "server/base/clock.h"

namespace throng {
namespace {

constexpr std::string_view kClearLine = "\r\x1b[K";

}  // namespace

double Round(double value, int decimals) {
  const double scale = std::pow(10, decimals);
  return std::round(value * scale) / scale;
}

Json ToJson(const PerLevel<double>& values, int decimals) {
  Json object;
  for (const Level level : kLevels) object[std::string(NameOf(level))] = Round(values[level], decimals);
  return object;
}

void PrintJson(const Json& object) { std::cout << WriteJson(object) << '\n' << std::flush; }

void PrintResult(const Json& result, bool as_json) {
  if (as_json) return PrintJson(result);
  for (const auto& [name, value] : result.items()) {
    std::string text;
    for (const auto& [part, figure] : value.items()) {
      text +=
          fmt::format("{}{}{}{}", text.empty() ? "" : ", ", part, part.empty() ? "" : " ", WriteJson(figure));
    }
    std::cout << fmt::format("{:<34}{}\n", name, text) << std::flush;
  }
}

Progress::Progress() : on_terminal_(isatty(STDERR_FILENO) != 0), next_(ReadClock()) {}

Progress::~Progress() {
  if (on_terminal_) std::cerr << kClearLine;
}

bool Progress::IsDue() const { return ReadClock() >= next_; }

void Progress::Show(const std::string& line) {
  next_ = ReadClock() + std::chrono::milliseconds(on_terminal_ ? 500 : 2000);
  std::cerr << (on_terminal_ ? std::string(kClearLine) + line : line + "\n");
}

}  // namespace throng
