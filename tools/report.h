// How the commands print: a result on standard output, and progress on standard error.
#pragma once

#include <string>

#include "common/base/time.h"
#include "common/game/level.h"
#include "common/movement/pose.h"
#include "common/values/json.h"

namespace throng {

double Round(double value, int decimals);
Json ToJson(const PerLevel<double>& values, int decimals);

// One line, flushed. Bytes that are not UTF-8 become U+FFFD.
void PrintJson(const Json& object);

// As one JSON object, or as a line for each figure.
void PrintResult(const Json& result, bool as_json);

// One line that is rewritten on a terminal, and a line every few seconds anywhere else.
class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  bool IsDue() const;
  void Show(const std::string& line);

 private:
  bool on_terminal_;
  Instant next_;
};

}  // namespace throng
