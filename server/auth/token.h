// The JSON Web Tokens that a studio's backend gives its players. They are signed with HS256 and nothing else.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "common/base/result.h"
#include "common/values/value.h"

namespace throng {

// The clocks of a backend and a server may differ by this much. It does not put off an expiry.
inline constexpr double kMaxClockSkewSeconds = 60;
inline constexpr int kDefaultMaxTokenSeconds = 86'400;
inline constexpr size_t kMaxAccountBytes = 256;

struct Token {
  std::string account;
  std::string id;
  double issued = 0;  // in seconds since 1970
  double expires = 0;
  Record claims;  // all of them
};

// An error says what is wrong, and quotes none of the token.
Result<Token> VerifyToken(std::string_view text, std::span<const std::string> keys, std::string_view audience,
                          double now);

// Of claims that are a JSON object.
std::string SignToken(std::string_view claims, std::string_view key);

}  // namespace throng
