#include "server/key_ring.h"

#include <algorithm>

#include "server/clock.h"
#include "server/config/key_files.h"

namespace throng {

Result<KeyRing> KeyRing::Open(const Settings& settings) {
  KeyRing ring;
  ring.options_ = {
      .audience = settings.audience, .allow_anonymous = settings.allow_anonymous, .calendar = ReadCalendar};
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
