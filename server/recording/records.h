// The file of a recording: a head, and then records that each stand or fall alone. Numbers have the low byte
// first.
//
//   head    "THRONGRC", and the format's version in 4 bytes
//   record  its length in 4 bytes, the CRC-32 of those, the CRC-32 of its bytes, and its bytes
#pragma once

#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <vector>

#include "common/base/result.h"
#include "protocol/coding/bits.h"

namespace throng {

inline constexpr uint32_t kRecordingVersion = 1;
inline constexpr size_t kMaxRecordSize = size_t{256} << 20;

std::string RecordingHead();
void AppendRecord(std::string& out, Bytes record);

class RecordReader {
 public:
  static Result<RecordReader> Open(const std::filesystem::path& path);

  // The bytes last until the next call. Nothing at the end, or where the file is cut short.
  Result<std::optional<Bytes>> Next();

  bool WasCutShort() const { return was_cut_short_; }

 private:
  bool Fill(size_t count);
  Result<std::optional<Bytes>> Damage();

  std::ifstream in_;
  std::vector<uint8_t> buffer_;
  uint64_t place_ = 0;
  bool was_cut_short_ = false;
};

}  // namespace throng
