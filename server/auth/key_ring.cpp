#include "server/auth/key_ring.h"

#include <algorithm>

#include "server/auth/key_files.h"
#include "server/base/clock.h"

namespace throng {

namespace {

Result<std::vector<std::string>> ReadBearerTokens(const std::string& key, const std::filesystem::path& file) {
  if (file.empty()) return std::vector<std::string>();
  Result<std::vector<std::string>> tokens = ReadTokenKeys(file);
  if (!tokens) return Error{key + ": " + tokens.GetError().message};
  for (const std::string& token : *tokens) {
    if (!std::ranges::all_of(token, [](char c) { return c > ' ' && c <= '~'; }))
      return Error{key + ": a bearer token is ASCII, with no spaces"};
  }
  return tokens;
}

}  // namespace

Result<KeyRing> KeyRing::Open(const Settings& settings) {
  KeyRing ring;
  ring.options_ = {.audience = settings.audience,
                   .max_token_seconds = settings.max_token_seconds,
                   .allow_anonymous = settings.allow_anonymous,
                   .calendar = ReadCalendar};
  if (!settings.server_key_file.empty()) {
    const Result<Key> key = ReadServerKey(settings.server_key_file);
    if (!key) return Error{"Auth.ServerKeyFile: " + key.GetError().message};
    ring.options_.server_key = *key;
  }
  if (!settings.token_key_file.empty()) {
    ring.file_ = settings.token_key_file;
    ring.watch_ = std::make_unique<FileWatch>(ring.file_, kMaxKeyFileBytes);
    if (const Result<> adopted = ring.Adopt(ring.watch_->Read()); !adopted) return adopted.GetError();
  }
  Result<std::unique_ptr<Certificate>> certificate = Certificate::Open(settings);
  if (!certificate) return certificate.GetError();
  ring.certificate_ = std::move(*certificate);
  Result<std::vector<std::string>> tokens = ReadBearerTokens("Admin.TokenFile", settings.admin_token_file);
  if (!tokens) return tokens.GetError();
  ring.admin_tokens_ = std::move(*tokens);
  for (const Service& service : settings.services) {
    tokens = ReadBearerTokens(service.Key("TokenFile"), service.token_file);
    if (!tokens) return tokens.GetError();
    ring.service_tokens_.push_back(tokens->empty() ? "" : tokens->front());
  }
  return ring;
}

std::optional<std::string> KeyRing::Warning() const {
  const auto is_short = [](const std::string& key) { return key.size() < kMinSafeTokenKeyBytes; };
  if (std::ranges::none_of(options_.token_keys, is_short)) return std::nullopt;
  return "Auth.TokenKeyFile has a line of fewer than " + std::to_string(kMinSafeTokenKeyBytes) +
         " bytes; every line is a key, and a short one can be guessed";
}

std::optional<Result<>> KeyRing::Poll(Instant now) {
  const std::optional<Result<std::string>> text = watch_ ? watch_->Poll(now) : std::nullopt;
  return text ? std::optional(Adopt(*text)) : std::nullopt;
}

Result<> KeyRing::Adopt(const Result<std::string>& text) {
  Result<std::vector<std::string>> keys = ParseTokenKeys(text, file_);
  if (!keys) return Error{"Auth.TokenKeyFile: " + keys.GetError().message};
  options_.token_keys = std::move(*keys);
  return {};
}

}  // namespace throng
