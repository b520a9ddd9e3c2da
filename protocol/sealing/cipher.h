// ChaCha20-Poly1305 as the Noise framework uses it, with a 64-bit nonce.
#pragma once

#include <sodium.h>

#include <vector>

#include "protocol/sealing/keys.h"

namespace throng {

inline constexpr size_t kTagBytes = crypto_aead_chacha20poly1305_ietf_ABYTES;

inline auto NonceOf(uint64_t number) {
  std::array<uint8_t, crypto_aead_chacha20poly1305_ietf_NPUBBYTES> nonce{};
  for (size_t i = 0; i < sizeof number; ++i) nonce[4 + i] = static_cast<uint8_t>(number >> 8 * i);
  return nonce;
}

// Appends to `out`.
inline void Encrypt(const Key& key, uint64_t nonce, Bytes associated, Bytes plain,
                    std::vector<uint8_t>& out) {
  const size_t start = out.size();
  out.resize(start + plain.size() + kTagBytes);
  crypto_aead_chacha20poly1305_ietf_encrypt(&out[start], nullptr, plain.data(), plain.size(),
                                            associated.data(), associated.size(), nullptr,
                                            NonceOf(nonce).data(), key.data());
}

// Replaces `out`. Returns false if the bytes are not what was encrypted.
inline bool Decrypt(const Key& key, uint64_t nonce, Bytes associated, Bytes sealed,
                    std::vector<uint8_t>& out) {
  if (sealed.size() < kTagBytes) return false;
  out.resize(sealed.size() - kTagBytes);
  return crypto_aead_chacha20poly1305_ietf_decrypt(out.data(), nullptr, nullptr, sealed.data(), sealed.size(),
                                                   associated.data(), associated.size(),
                                                   NonceOf(nonce).data(), key.data()) == 0;
}

}  // namespace throng
