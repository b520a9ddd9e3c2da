// The server's reliable stream is a run of bytes, in which each message follows its length in LEB128. It
// travels in chunks of at most one datagram, so small messages share a seal and a large one can be paced.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "protocol/transport/transport.h"

namespace throng {

inline constexpr size_t kMaxChunkBytes = kMaxUnreliableBytes - kMaxSealBytes;
inline constexpr size_t kMaxServerMessageBytes = size_t{64} << 20;

// What the message takes of the stream.
size_t FramedSize(Bytes message);

// Appends as much of that as the chunk has room for, from byte `from` on. Returns how much it was.
size_t AppendFramed(Bytes message, size_t from, std::vector<uint8_t>& chunk);

class StreamReader {
 public:
  // Hands `take` each message that the chunk completes, aligned to 8. Returns false if a message is too long,
  // or as soon as `take` does.
  bool Read(Bytes chunk, const std::function<bool(Bytes)>& take);

  uint64_t BytesRead() const { return bytes_read_; }

  // Of the message that is on its way. Both are 0 until its length has arrived.
  size_t PartialBytes() const { return message_.size(); }
  size_t ExpectedBytes() const { return has_length_ ? length_ : 0; }

 private:
  bool ReadLength(uint8_t byte);

  uint64_t bytes_read_ = 0;
  size_t length_ = 0;
  int length_bits_ = 0;
  bool has_length_ = false;
  std::vector<uint8_t> message_;
};

}  // namespace throng
