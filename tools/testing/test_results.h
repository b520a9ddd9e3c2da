// How tests went, for people and as JUnit XML.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace throng {

struct TestResult {
  std::string file;
  std::string name;
  double seconds = 0;
  double played_seconds = 0;
  std::vector<std::string> failure;  // its lines, or none if it passed
};

void PrintTestResult(const TestResult& result);
// A suite for each file.
std::string WriteJunit(std::span<const TestResult> results);

}  // namespace throng
