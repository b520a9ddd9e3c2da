// X25519 keys, and their form as text.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "protocol/coding/bits.h"

namespace throng {

inline constexpr size_t kKeyBytes = 32;
using Key = std::array<uint8_t, kKeyBytes>;

// From the system's generator.
Key RandomKey();

struct KeyPair {
  static KeyPair Of(const Key& secret);

  Key secret{};
  Key public_key{};
};

std::string ToHex(Bytes bytes);

// 64 hexadecimal digits in either case, with any space around them.
std::optional<Key> ParseKey(std::string_view text);

}  // namespace throng
