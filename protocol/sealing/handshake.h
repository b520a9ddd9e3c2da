// Noise_NX_25519_ChaChaPoly_SHA256, with empty payloads:
//   greeting  ->  the protocol version in four bytes, lowest first, which is also the prologue; e; zeros
//   answer    <-  e, ee, s, es
// The zeros make the greeting as long as its answer. The client learns the server's key from the answer, and
// says nothing more unless that is the key it wants.
#pragma once

#include <optional>
#include <vector>

#include "protocol/sealing/seals.h"

namespace throng {

inline constexpr uint32_t kProtocolVersion = 2;
inline constexpr size_t kHandshakeBytes = 96;  // of either message

std::vector<uint8_t> MakeGreeting(const KeyPair& fresh, uint32_t version = kProtocolVersion);

// Every version begins its greeting with its number.
std::optional<uint32_t> VersionOf(Bytes greeting);

struct Answered {
  std::vector<uint8_t> answer;
  Seals seals;
};

// Each gives nothing for a message that is malformed or forged.
std::optional<Answered> AnswerGreeting(const KeyPair& identity, const KeyPair& fresh, Bytes greeting);

struct Greeted {
  Key server_key{};
  Seals seals;
};

std::optional<Greeted> ReadAnswer(const KeyPair& fresh, Bytes answer);

}  // namespace throng
