// Runs a recording again, and compares the hash of every frame.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "common/base/result.h"
#include "server/content/script_options.h"

namespace throng {

struct ReplayOptions {
  std::filesystem::path game;   // instead of the recorded one, whose reloads of scripts are then left out
  std::filesystem::path trace;  // where the recorded LoadTest.Trace is now
  std::function<void(FrameNumber, Severity, const std::string&)> log = [](FrameNumber, Severity,
                                                                          const std::string&) {};
  std::function<void(FrameNumber)> on_frame = [](FrameNumber) {};
};

struct ReplayOutcome {
  std::string server_version;  // that made the recording
  uint32_t rules = 0;          // and their revision
  int64_t frames = 0;          // that were played, up to any difference
  uint64_t hash = 0;           // after those
  std::optional<FrameNumber> first_difference;
  // False once a recording of other rules has played otherwise, which is no difference. It is played on.
  bool is_comparable = true;
  bool was_cut_short = false;
};

Result<ReplayOutcome> ReplayRecording(const std::filesystem::path& file, const ReplayOptions& options = {});

}  // namespace throng
