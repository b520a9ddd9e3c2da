// Bit strings, packed from the least significant bit of each byte up.
#pragma once

#include <algorithm>
#include <bit>
#include <cassert>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

namespace throng {

static_assert(std::endian::native == std::endian::little);

using Bytes = std::span<const uint8_t>;

// The most that one Put or Get moves.
inline constexpr int kMaxBitsAtOnce = 56;

// And the most that any one number takes.
inline constexpr size_t kMaxNumberBytes = 9;

constexpr uint64_t LowBits(int count) { return (uint64_t{1} << count) - 1; }
constexpr int BitWidth(uint64_t value) { return 64 - std::countl_zero(value); }

// 0, -1, 1, -2, ... as 0, 1, 2, 3, ...
constexpr uint32_t ZigZag(int32_t value) {
  return static_cast<uint32_t>(value) << 1 ^ (value < 0 ? ~0U : 0U);
}
constexpr int32_t UnZigZag(uint32_t code) { return static_cast<int32_t>(code >> 1 ^ (0U - (code & 1))); }

// The write position alone, which can stay in registers. Whoever uses it sees to the room.
struct BitCursor {
  uint8_t* next = nullptr;
  uint64_t pending = 0;
  unsigned pending_count = 0;  // below 8

  // Stores 8 bytes at `next`.
  void Put(uint64_t bits, unsigned count) {
    assert(count <= kMaxBitsAtOnce && bits <= LowBits(static_cast<int>(count)));
    pending |= bits << pending_count;
    pending_count += count;
    std::memcpy(next, &pending, sizeof pending);
    next += pending_count / 8;
    pending >>= pending_count & ~7U;
    pending_count %= 8;
  }

  void PutFlag(bool flag) { Put(flag ? 1 : 0, 1); }

  // Exp-Golomb: n zeros and a one, then n + order bits. Values below 2^order cost order + 1 bits.
  void PutUnsigned(uint32_t value, int order = 0) {
    const uint64_t biased = value + (uint64_t{1} << order);
    const int width = BitWidth(biased | 1) - 1;
    const int zeros = width - order;
    const uint64_t rest = biased ^ uint64_t { 1 } << width;
    if (zeros + width < kMaxBitsAtOnce) [[likely]]
      return Put((rest << 1 | 1) << zeros, zeros + 1 + width);
    Put(uint64_t{1} << zeros, zeros + 1);
    Put(rest, width);
  }
  void PutSigned(int32_t value, int order = 0) { PutUnsigned(ZigZag(value), order); }

  // Pads to a whole byte first.
  void AppendAligned(Bytes bytes) { *this = {std::copy(bytes.begin(), bytes.end(), End())}; }

  // After the last byte that has any bits.
  uint8_t* End() const { return next + (pending_count + 7) / 8; }
};

class BitWriter {
 public:
  BitWriter() : buffer_(64), cursor_{buffer_.data()} {}
  BitWriter(const BitWriter&) = delete;
  BitWriter(BitWriter&&) = default;
  BitWriter& operator=(const BitWriter&) = delete;
  BitWriter& operator=(BitWriter&&) = default;
  ~BitWriter() = default;

  // Makes room, and lends a cursor to `write`, which adds no more than that. For several fields, this is far
  // quicker than a call for each.
  [[gnu::flatten]] void Write(size_t max_bytes, const auto& write) {
    const size_t limit = WholeBytes() + max_bytes + 1;
    if (limit + sizeof(uint64_t) > buffer_.size()) [[unlikely]]
      Grow(limit + sizeof(uint64_t));
    BitCursor cursor = cursor_;
    write(cursor);
    cursor_ = cursor;
    assert(ByteCount() <= limit);
  }

  void Put(uint64_t bits, int count) {
    Write(kMaxNumberBytes, [=](BitCursor& out) { out.Put(bits, count); });
  }
  void PutFlag(bool flag) { Put(flag ? 1 : 0, 1); }
  void PutUnsigned(uint32_t value, int order = 0) {
    Write(kMaxNumberBytes, [=](BitCursor& out) { out.PutUnsigned(value, order); });
  }
  void PutSigned(int32_t value, int order = 0) { PutUnsigned(ZigZag(value), order); }
  void AppendAligned(Bytes bytes) {
    Write(bytes.size(), [=](BitCursor& out) { out.AppendAligned(bytes); });
  }

  void Clear() { cursor_ = {buffer_.data()}; }

  size_t BitCount() const { return WholeBytes() * 8 + cursor_.pending_count; }
  size_t ByteCount() const { return (BitCount() + 7) / 8; }
  Bytes Written() const { return {buffer_.data(), ByteCount()}; }

  // Visits what is written, in pieces that one Put takes.
  void ForEachPiece(const auto& visit) const {
    const size_t bit_count = BitCount();
    for (size_t done = 0; done < bit_count; done += kMaxBitsAtOnce) {
      const auto count = static_cast<int>(std::min<size_t>(kMaxBitsAtOnce, bit_count - done));
      uint64_t word = 0;
      std::memcpy(&word, &buffer_[done / 8], sizeof word);
      visit(word & LowBits(count), count);
    }
  }

 private:
  [[gnu::noinline]] void Grow(size_t bytes) {
    const size_t used = WholeBytes();
    buffer_.resize(2 * bytes);
    cursor_.next = buffer_.data() + used;
  }
  size_t WholeBytes() const { return static_cast<size_t>(cursor_.next - buffer_.data()); }

  std::vector<uint8_t> buffer_;
  BitCursor cursor_;
};

// Reads zeros past the end, and remembers that it did: a decoder checks Ok() once, not at every field.
class BitReader {
 public:
  explicit BitReader(Bytes bytes) : bytes_(bytes) {}

  [[gnu::always_inline]] uint64_t Peek(int count) const {
    const size_t first = position_ / 8;
    uint64_t window = 0;
    if (first + sizeof window <= bytes_.size()) [[likely]] {
      std::memcpy(&window, &bytes_[first], sizeof window);
    } else if (first < bytes_.size() && bytes_.size() >= sizeof window) {
      std::memcpy(&window, &bytes_[bytes_.size() - sizeof window], sizeof window);
      window >>= 8 * (first + sizeof window - bytes_.size());
    } else {
      for (size_t i = bytes_.size(); i > first; --i) window = window << 8 | bytes_[i - 1];
    }
    return window >> position_ % 8 & LowBits(count);
  }
  void Skip(int count) { position_ += static_cast<size_t>(count); }

  // Up to 32 bits.
  uint32_t Get(int count) {
    const uint64_t bits = Peek(count);
    Skip(count);
    return static_cast<uint32_t>(bits);
  }
  bool GetFlag() { return Get(1) != 0; }

  uint32_t GetUnsigned(int order = 0) {
    const int zeros = std::countr_zero(Peek(33));
    if (zeros + order > 32) {
      Fail();
      return 0;
    }
    Skip(zeros + 1);
    const int width = zeros + order;
    return static_cast<uint32_t>((uint64_t{1} << width | Get(width)) - (uint64_t{1} << order));
  }
  int32_t GetSigned(int order = 0) { return UnZigZag(GetUnsigned(order)); }

  // Skips to a whole byte first.
  Bytes GetAligned(size_t count) {
    Align();
    if (count > BytesLeft()) Fail();
    if (!Ok()) return {};
    position_ += count * 8;
    return bytes_.subspan(position_ / 8 - count, count);
  }
  void Align() { position_ = (position_ + 7) / 8 * 8; }

  size_t Position() const { return position_; }  // in bits
  size_t BytesLeft() const { return Ok() ? (bytes_.size() * 8 - position_) / 8 : 0; }
  void Fail() { position_ = bytes_.size() * 8 + 1; }
  bool Ok() const { return position_ <= bytes_.size() * 8; }

 private:
  Bytes bytes_;
  size_t position_ = 0;
};

}  // namespace throng
