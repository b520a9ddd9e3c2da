#include "server/recording/records.h"

#include <boost/crc.hpp>

#include <algorithm>
#include <array>
#include <cerrno>
#include <iterator>

namespace throng {
namespace {

constexpr std::string_view kMagic = "THRONGRC";

struct RecordHead {
  uint32_t size = 0;
  uint32_t size_check = 0;
  uint32_t check = 0;
};

uint32_t Crc(const void* bytes, size_t count) {
  boost::crc_32_type crc;
  crc.process_bytes(bytes, count);
  return crc.checksum();
}

template <class T>
void AppendPlain(std::string& out, const T& plain) {
  out.append(reinterpret_cast<const char*>(&plain), sizeof plain);
}

}  // namespace

std::string RecordingHead() {
  std::string head(kMagic);
  AppendPlain(head, kRecordingVersion);
  return head;
}

void AppendRecord(std::string& out, Bytes record) {
  const auto size = static_cast<uint32_t>(record.size());
  AppendPlain(out, RecordHead{size, Crc(&size, sizeof size), Crc(record.data(), size)});
  out.append(record.begin(), record.end());
}

Result<RecordReader> RecordReader::Open(const std::filesystem::path& path) {
  RecordReader reader;
  reader.in_.open(path, std::ios::binary);
  if (!reader.in_) return Error{"cannot read the file: " + std::generic_category().message(errno)};
  uint32_t version = 0;
  if (!reader.Fill(kMagic.size() + sizeof version) ||
      !std::equal(kMagic.begin(), kMagic.end(), reader.buffer_.begin()))
    return Error{"this is not a Throng recording"};
  std::memcpy(&version, &reader.buffer_[kMagic.size()], sizeof version);
  if (version != kRecordingVersion)
    return Error{"the recording has format " + std::to_string(version) + ", and this Throng reads format " +
                 std::to_string(kRecordingVersion)};
  reader.place_ = reader.buffer_.size();
  return reader;
}

Result<std::optional<Bytes>> RecordReader::Next() {
  RecordHead head;
  if (!Fill(sizeof head)) {
    was_cut_short_ = in_.gcount() > 0;
    return std::optional<Bytes>();
  }
  std::memcpy(&head, buffer_.data(), sizeof head);
  if (head.size_check != Crc(&head.size, sizeof head.size) || head.size > kMaxRecordSize) return Damage();
  was_cut_short_ = !Fill(head.size);
  if (was_cut_short_) return std::optional<Bytes>();
  if (head.check != Crc(buffer_.data(), buffer_.size())) return Damage();
  place_ += sizeof head + head.size;
  return std::optional<Bytes>(buffer_);
}

bool RecordReader::Fill(size_t count) {
  buffer_.resize(count);
  return static_cast<bool>(
      in_.read(reinterpret_cast<char*>(buffer_.data()), static_cast<std::streamsize>(count)));
}

// When a machine stops, the end of a file may be left as zeros.
Result<std::optional<Bytes>> RecordReader::Damage() {
  was_cut_short_ = (buffer_.empty() || buffer_.back() == 0) &&
                   std::all_of(std::istreambuf_iterator<char>(in_), {}, [](char byte) { return byte == 0; });
  if (was_cut_short_) return std::optional<Bytes>();
  return Error{"the recording is damaged at byte " + std::to_string(place_)};
}

}  // namespace throng
