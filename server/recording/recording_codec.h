// The records of a recording as plain values. recording.fbs is their layout; only the .cpp sees FlatBuffers.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/coding/bits.h"
#include "server/config/game_files/game_folder.h"
#include "server/content/script_options.h"
#include "server/frame_inputs.h"

namespace throng {

// Raise it in each release that makes the same inputs give another world. Hashes of different revisions
// cannot be compared.
inline constexpr uint32_t kRulesRevision = 2;

// All that decides a run, but for its inputs.
struct RunStart {
  std::string server_version;
  uint64_t seed = 0;
  GameTexts game;
  std::vector<std::string> setting_names;
  std::vector<Value> game_settings;
  ScriptLimits limits;
  std::vector<std::string> services;
  size_t max_pending = 0;
  size_t crowd = 0;
  std::string trace;  // its path
  uint32_t rules = kRulesRevision;
};

struct RecordedFrame {
  FrameInputs inputs;
  uint64_t hash = 0;
};

std::vector<uint8_t> EncodeRunStart(const RunStart& start);
std::vector<uint8_t> EncodeRecordedFrame(const RecordedFrame& frame);

std::optional<RunStart> DecodeRunStart(Bytes bytes);
std::optional<RecordedFrame> DecodeRecordedFrame(Bytes bytes);

}  // namespace throng
