#include "server/auth/token.h"

#include <nlohmann/json.hpp>
#include <sodium.h>

#include <algorithm>
#include <array>
#include <optional>

#include "common/values/json.h"
#include "protocol/messages/stream_messages.h"

namespace throng {
namespace {

constexpr int kBase64 = sodium_base64_VARIANT_URLSAFE_NO_PADDING;
constexpr int kMaxClaimDepth = 8;

const unsigned char* Unsigned(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

std::string ToBase64(std::string_view bytes) {
  std::string text(sodium_base64_encoded_len(bytes.size(), kBase64), '\0');
  sodium_bin2base64(text.data(), text.size(), Unsigned(bytes), bytes.size(), kBase64);
  text.pop_back();
  return text;
}

std::optional<std::string> FromBase64(std::string_view text) {
  std::string bytes(text.size(), '\0');
  size_t size = 0;
  if (text.empty() || sodium_base642bin(reinterpret_cast<unsigned char*>(bytes.data()), bytes.size(),
                                        text.data(), text.size(), nullptr, &size, nullptr, kBase64) != 0)
    return std::nullopt;
  bytes.resize(size);
  return bytes;
}

std::string SignatureOf(std::string_view signed_part, std::string_view key) {
  crypto_auth_hmacsha256_state state;
  crypto_auth_hmacsha256_init(&state, Unsigned(key), key.size());
  crypto_auth_hmacsha256_update(&state, Unsigned(signed_part), signed_part.size());
  std::string signature(crypto_auth_hmacsha256_BYTES, '\0');
  crypto_auth_hmacsha256_final(&state, reinterpret_cast<unsigned char*>(signature.data()));
  return signature;
}

// No object if it is none, or nests too deeply.
nlohmann::json ParsePart(std::string_view part) {
  bool too_deep = false;
  const auto keep = [&](int depth, nlohmann::json::parse_event_t /*event*/, nlohmann::json& /*parsed*/) {
    too_deep |= depth > kMaxClaimDepth;
    return !too_deep;
  };
  const nlohmann::json parsed = nlohmann::json::parse(FromBase64(part).value_or(""), keep, false);
  return too_deep ? nlohmann::json() : parsed;
}

// Some backends write a numeric id as a number.
std::string NameIn(const nlohmann::json& claim) {
  if (claim.is_string()) return claim.get<std::string>();
  return claim.is_number_integer() ? claim.dump() : "";
}

// It searches instead of parsing, since nothing has vouched for the header, and so quotes only our own words.
Error RefuseSignature(std::string_view encoded_header) {
  const std::string header = FromBase64(encoded_header).value_or("");
  const auto names = [&](const std::string& algorithm) {
    return header.find('"' + algorithm + '"') != std::string::npos;
  };
  if (names("HS256")) return {"no key in Auth.TokenKeyFile signed it"};
  for (const std::string other : {"HS384", "HS512", "RS256", "RS384", "RS512", "PS256", "PS384", "PS512",
                                  "ES256", "ES256K", "ES384", "ES512", "EdDSA", "none"}) {
    if (names(other)) return {"its algorithm is " + other + ", and only HS256 is taken"};
  }
  return {"its header does not give HS256 as its algorithm"};
}

// All at once, since a token that was made for another service lacks several.
Result<> CheckPresence(const nlohmann::json& claims) {
  std::string missing;
  for (const std::string name : {"sub", "aud", "iat", "exp", "jti"}) {
    if (!claims.contains(name) || claims[name].is_null())
      missing += (missing.empty() ? "no " : ", no ") + name;
  }
  if (!missing.empty()) return Error{"it has " + missing};
  return {};
}

Result<Token> ReadClaims(nlohmann::json claims, std::string_view audience, double now) {
  if (!claims.is_object())
    return Error{"its claims are no JSON object of up to " + std::to_string(kMaxClaimDepth) + " levels"};
  if (const Result<> present = CheckPresence(claims); !present) return present.GetError();
  Token token{.claims = std::get<Record>(JsonToValue(claims).value_or(Record{}))};
  token.account = NameIn(claims["sub"]);
  token.id = NameIn(claims["jti"]);
  if (token.account.empty() || token.account.size() > kMaxAccountBytes)
    return Error{"it has no sub of 1 to " + std::to_string(kMaxAccountBytes) + " bytes"};
  if (token.id.empty()) return Error{"it has no jti that is text or an integer"};

  const nlohmann::json& aud = claims["aud"];
  if (aud.is_object() || std::count(aud.begin(), aud.end(), nlohmann::json(audience)) == 0)
    return Error{"its aud is not Auth.Audience"};

  if (claims["nbf"].is_null()) claims["nbf"] = 0;
  for (const std::string name : {"iat", "exp", "nbf"}) {
    if (!claims[name].is_number()) return Error{"its " + name + " is not a number"};
    if (name != "exp" && claims[name].get<double>() > now + kMaxClockSkewSeconds)
      return Error{"its " + name + " is in the future; it counts seconds, not milliseconds"};
  }
  token.issued = claims["iat"];
  token.expires = claims["exp"];
  if (token.expires <= now) return Error{"it has expired"};
  return token;
}

}  // namespace

// No JSON is read until the signature has held.
Result<Token> VerifyToken(std::string_view text, std::span<const std::string> keys, std::string_view audience,
                          double now) {
  if (text.size() > kMaxTokenBytes)
    return Error{"it is longer than " + std::to_string(kMaxTokenBytes) + " bytes"};
  if (std::ranges::count(text, '.') != 2) return Error{"it is not a JWT"};
  const std::string_view signed_part = text.substr(0, text.rfind('.'));
  const std::string signature = FromBase64(text.substr(signed_part.size() + 1)).value_or("");
  const auto signed_it = [&](const std::string& key) {
    return crypto_verify_32(Unsigned(signature), Unsigned(SignatureOf(signed_part, key))) == 0;
  };
  const size_t dot = signed_part.find('.');
  if (signature.size() != crypto_auth_hmacsha256_BYTES || std::ranges::none_of(keys, signed_it))
    return RefuseSignature(signed_part.substr(0, dot));

  nlohmann::json header = ParsePart(signed_part.substr(0, dot));
  if (!header.is_object() || header["alg"] != "HS256")
    return Error{"its header does not give HS256 as its algorithm"};
  if (header.contains("crit")) return Error{"its header has a crit"};
  return ReadClaims(ParsePart(signed_part.substr(dot + 1)), audience, now);
}

std::string SignToken(std::string_view claims, std::string_view key) {
  const std::string signed_part = ToBase64(R"({"alg":"HS256","typ":"JWT"})") + "." + ToBase64(claims);
  return signed_part + "." + ToBase64(SignatureOf(signed_part, key));
}

}  // namespace throng
