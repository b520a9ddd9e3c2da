#include "protocol/sealing/keys.h"

#include <sodium.h>

#include <stdexcept>

#include "common/base/text.h"

namespace throng {
namespace {

// Every use of the library begins with a key.
void StartSodium() {
  if (sodium_init() < 0) throw std::runtime_error("cannot start libsodium");
}

}  // namespace

Key RandomKey() {
  StartSodium();
  Key key;
  randombytes_buf(key.data(), key.size());
  return key;
}

KeyPair KeyPair::Of(const Key& secret) {
  StartSodium();
  KeyPair pair{secret};
  crypto_scalarmult_base(pair.public_key.data(), secret.data());
  return pair;
}

std::string ToHex(Bytes bytes) {
  std::string text(2 * bytes.size() + 1, '\0');
  sodium_bin2hex(text.data(), text.size(), bytes.data(), bytes.size());
  text.pop_back();
  return text;
}

std::optional<Key> ParseKey(std::string_view text) {
  text = Trim(text);
  Key key;
  const bool parsed =
      text.size() == 2 * kKeyBytes &&
      sodium_hex2bin(key.data(), key.size(), text.data(), text.size(), nullptr, nullptr, nullptr) == 0;
  return parsed ? std::optional(key) : std::nullopt;
}

}  // namespace throng
