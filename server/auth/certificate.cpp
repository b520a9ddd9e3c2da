#include "server/auth/certificate.h"

#include "server/auth/key_files.h"

namespace throng {

Certificate::Certificate(const Settings& settings)
    : chain_(settings.certificate_file, kMaxKeyFileBytes),
      key_(settings.certificate_key_file, kMaxKeyFileBytes) {}

Result<std::unique_ptr<Certificate>> Certificate::Open(const Settings& settings) {
  if (settings.certificate_file.empty()) return std::unique_ptr<Certificate>();
  auto certificate = std::make_unique<Certificate>(settings);
  if (const Result<> loaded = certificate->Load(); !loaded) return loaded.GetError();
  return certificate;
}

std::optional<Result<>> Certificate::Poll(Instant now) {
  return chain_.Poll(now) || key_.Poll(now) ? std::optional(Load()) : std::nullopt;
}

// A key that was written in place of its file's name must not reach a log, so its path is not shown.
Result<> Certificate::Load() {
  const Result<std::string> chain = chain_.Read();
  const Result<std::string> key = key_.Read();
  if (!key) return Error{"WebSocket.KeyFile: it is missing, may not be read, or is not PEM text"};
  if (!chain) return Error{"WebSocket.CertificateFile: " + chain.GetError().message};
  if (const Result<> replaced = identity_->Replace(*chain, *key); !replaced)
    return Error{"WebSocket.CertificateFile and KeyFile: " + replaced.GetError().message};
  return {};
}

}  // namespace throng
