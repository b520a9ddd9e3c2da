#include "protocol/messages/stream_framing.h"

#include <algorithm>

namespace throng {
namespace {

constexpr int kBitsPerLengthByte = 7;
constexpr uint8_t kLengthGoesOn = 0x80;

size_t LengthBytes(size_t length) {
  size_t bytes = 1;
  while ((length >>= kBitsPerLengthByte) != 0) ++bytes;
  return bytes;
}

}  // namespace

size_t FramedSize(Bytes message) { return LengthBytes(message.size()) + message.size(); }

size_t AppendFramed(Bytes message, size_t from, std::vector<uint8_t>& chunk) {
  const size_t head = LengthBytes(message.size());
  const size_t count = std::min(head + message.size() - from, kMaxChunkBytes - chunk.size());
  const size_t end = from + count;
  for (; from < std::min(head, end); ++from) {
    const size_t bits = message.size() >> kBitsPerLengthByte * from;
    chunk.push_back(static_cast<uint8_t>(from + 1 < head ? bits | kLengthGoesOn : bits));
  }
  if (from < end) {
    const Bytes part = message.subspan(from - head, end - from);
    chunk.insert(chunk.end(), part.begin(), part.end());
  }
  return count;
}

bool StreamReader::Read(Bytes chunk, const std::function<bool(Bytes)>& take) {
  bytes_read_ += chunk.size();
  while (!chunk.empty()) {
    const Bytes part = chunk.first(has_length_ ? std::min(chunk.size(), length_ - message_.size()) : 1);
    chunk = chunk.subspan(part.size());
    if (has_length_) {
      message_.insert(message_.end(), part.begin(), part.end());
    } else if (!ReadLength(part.front())) {
      return false;
    }
    if (!has_length_ || message_.size() < length_) continue;

    const bool is_sound = take(message_);
    if (message_.capacity() > kMaxChunkBytes) message_ = std::vector<uint8_t>();
    message_.clear();
    length_ = 0;
    length_bits_ = 0;
    has_length_ = false;
    if (!is_sound) return false;
  }
  return true;
}

bool StreamReader::ReadLength(uint8_t byte) {
  if (kMaxServerMessageBytes >> length_bits_ == 0) return false;
  length_ |= static_cast<size_t>(byte & (kLengthGoesOn - 1)) << length_bits_;
  length_bits_ += kBitsPerLengthByte;
  has_length_ = (byte & kLengthGoesOn) == 0;
  return length_ <= kMaxServerMessageBytes;
}

}  // namespace throng
