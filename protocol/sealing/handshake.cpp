#include "protocol/sealing/handshake.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "protocol/sealing/cipher.h"

namespace throng {
namespace {

constexpr std::string_view kPatternName = "Noise_NX_25519_ChaChaPoly_SHA256";
constexpr size_t kVersionBytes = 4;
static_assert(kPatternName.size() == kKeyBytes && kHandshakeBytes == 2 * kKeyBytes + 2 * kTagBytes);

std::array<uint8_t, kVersionBytes> BytesOfVersion(uint32_t version) {
  std::array<uint8_t, kVersionBytes> bytes{};
  for (size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<uint8_t>(version >> 8 * i);
  return bytes;
}

Key KeyAt(Bytes bytes) {
  Key key;
  std::ranges::copy(bytes.first(kKeyBytes), key.begin());
  return key;
}

Key Hmac(const Key& key, Bytes first, Bytes second = {}) {
  crypto_auth_hmacsha256_state state;
  crypto_auth_hmacsha256_init(&state, key.data(), key.size());
  for (const Bytes part : {first, second}) crypto_auth_hmacsha256_update(&state, part.data(), part.size());
  Key mac;
  crypto_auth_hmacsha256_final(&state, mac.data());
  return mac;
}

// The framework's SymmetricState, from the end of the greeting on. Each key encrypts one thing.
class Transcript {
 public:
  explicit Transcript(const Key& clients_fresh_key) {
    std::ranges::copy(kPatternName, hash_.begin());
    chain_ = hash_;
    MixHash(BytesOfVersion(kProtocolVersion));
    MixHash(clients_fresh_key);
    MixHash({});
  }
  Transcript(const Transcript&) = delete;
  Transcript& operator=(const Transcript&) = delete;
  ~Transcript() {
    sodium_memzero(chain_.data(), chain_.size());
    sodium_memzero(key_.data(), key_.size());
  }

  void MixHash(Bytes bytes) {
    crypto_hash_sha256_state state;
    crypto_hash_sha256_init(&state);
    for (const Bytes part : {Bytes(hash_), bytes})
      crypto_hash_sha256_update(&state, part.data(), part.size());
    crypto_hash_sha256_final(&state, hash_.data());
  }

  // Returns false for a public key that leaves no secret.
  bool MixKey(const KeyPair& own, const Key& other) {
    Key shared;
    if (crypto_scalarmult(shared.data(), own.secret.data(), other.data()) != 0) return false;
    std::tie(chain_, key_) = Derive(shared);
    sodium_memzero(shared.data(), shared.size());
    return true;
  }

  void EncryptAndHash(Bytes plain, std::vector<uint8_t>& out) {
    Encrypt(key_, 0, hash_, plain, out);
    MixHash(Bytes(out).last(plain.size() + kTagBytes));
  }

  bool DecryptAndHash(Bytes sealed, std::vector<uint8_t>& out) {
    const bool opened = Decrypt(key_, 0, hash_, sealed, out);
    MixHash(sealed);
    return opened;
  }

  // The client's sending key, and the server's.
  std::pair<Key, Key> Split() const { return Derive({}); }

 private:
  std::pair<Key, Key> Derive(Bytes material) const {
    const Key extracted = Hmac(chain_, material);
    const Key first = Hmac(extracted, std::array<uint8_t, 1>{1});
    return {first, Hmac(extracted, first, std::array<uint8_t, 1>{2})};
  }

  Key hash_{};
  Key chain_{};
  Key key_{};
};

}  // namespace

std::vector<uint8_t> MakeGreeting(const KeyPair& fresh, uint32_t version) {
  std::vector<uint8_t> greeting(kHandshakeBytes);
  std::ranges::copy(fresh.public_key, std::ranges::copy(BytesOfVersion(version), greeting.begin()).out);
  return greeting;
}

std::optional<uint32_t> VersionOf(Bytes greeting) {
  if (greeting.size() < kVersionBytes) return std::nullopt;
  uint32_t version = 0;
  for (size_t i = 0; i < kVersionBytes; ++i) version |= uint32_t{greeting[i]} << 8 * i;
  return version;
}

std::optional<Answered> AnswerGreeting(const KeyPair& identity, const KeyPair& fresh, Bytes greeting) {
  if (greeting.size() != kHandshakeBytes || VersionOf(greeting) != kProtocolVersion) return std::nullopt;
  const Key theirs = KeyAt(greeting.subspan(kVersionBytes));
  Transcript transcript(theirs);

  std::vector<uint8_t> answer(fresh.public_key.begin(), fresh.public_key.end());
  transcript.MixHash(fresh.public_key);
  if (!transcript.MixKey(fresh, theirs)) return std::nullopt;
  transcript.EncryptAndHash(identity.public_key, answer);
  if (!transcript.MixKey(identity, theirs)) return std::nullopt;
  transcript.EncryptAndHash({}, answer);

  const auto [from_client, from_server] = transcript.Split();
  return Answered{std::move(answer), {from_server, from_client}};
}

std::optional<Greeted> ReadAnswer(const KeyPair& fresh, Bytes answer) {
  if (answer.size() != kHandshakeBytes) return std::nullopt;
  const Key theirs = KeyAt(answer);
  Transcript transcript(fresh.public_key);
  transcript.MixHash(theirs);

  std::vector<uint8_t> opened;
  if (!transcript.MixKey(fresh, theirs) ||
      !transcript.DecryptAndHash(answer.subspan(kKeyBytes, kKeyBytes + kTagBytes), opened))
    return std::nullopt;
  const Key server_key = KeyAt(opened);
  if (!transcript.MixKey(fresh, server_key) || !transcript.DecryptAndHash(answer.last(kTagBytes), opened))
    return std::nullopt;

  const auto [from_client, from_server] = transcript.Split();
  return Greeted{server_key, {from_client, from_server}};
}

}  // namespace throng
