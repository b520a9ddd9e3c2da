#include "tools/testing/test_results.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iostream>

#include "tools/xml.h"

namespace throng {

void PrintTestResult(const TestResult& result) {
  std::cout << fmt::format("{:<4}  {}: {} ({:.1f} s of play in {:.2f} s)\n",
                           result.failure.empty() ? "ok" : "FAIL", result.file, result.name,
                           result.played_seconds, result.seconds);
  for (const std::string& line : result.failure) std::cout << "      " << line << '\n';
  std::cout << std::flush;
}

std::string WriteJunit(std::span<const TestResult> results) {
  const auto counts = [](std::span<const TestResult> some) {
    return fmt::format(
        R"(tests="{}" failures="{}")", some.size(),
        std::ranges::count_if(some, [](const TestResult& result) { return !result.failure.empty(); }));
  };
  std::string xml =
      fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {}>\n", counts(results));
  while (!results.empty()) {
    const std::span suite = results.first(
        static_cast<size_t>(std::ranges::count(results, results.front().file, &TestResult::file)));
    results = results.subspan(suite.size());
    const std::string file = EscapeXml(suite.front().file);
    xml += fmt::format("  <testsuite name=\"{}\" {}>\n", file, counts(suite));
    for (const TestResult& result : suite) {
      xml += fmt::format(R"(    <testcase classname="{0}" file="{0}" name="{1}" time="{2:.3f}">)", file,
                         EscapeXml(result.name), result.seconds);
      if (!result.failure.empty())
        xml += fmt::format(R"(<failure message="{}">{}</failure>)", EscapeXml(result.failure.front()),
                           EscapeXml(fmt::format("{}", fmt::join(result.failure, "\n"))));
      xml += "</testcase>\n";
    }
    xml += "  </testsuite>\n";
  }
  return xml + "</testsuites>\n";
}

}  // namespace throng
