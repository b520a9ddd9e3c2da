// The keys that the settings name, and the watch that lets token keys rotate.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "server/auth/admission.h"
#include "server/auth/certificate.h"
#include "server/base/file_watch.h"
#include "server/config/settings/settings.h"

namespace throng {

class KeyRing {
 public:
  static Result<KeyRing> Open(const Settings& settings);

  const AuthOptions& Options() const { return options_; }

  const std::vector<std::string>& AdminTokens() const { return admin_tokens_; }
  const std::vector<std::string>& ServiceTokens() const { return service_tokens_; }  // one for each, or empty

  // Null if there is none.
  Certificate* GetCertificate() const { return certificate_.get(); }

  // Of the present keys.
  std::optional<std::string> Warning() const;

  // Call it every FileWatch::kPollInterval. It has an outcome once the token keys' file has been saved, and
  // after an error the keys are as they were.
  std::optional<Result<>> Poll(Instant now);

 private:
  Result<> Adopt(const Result<std::string>& text);

  std::filesystem::path file_;
  std::unique_ptr<FileWatch> watch_;
  std::unique_ptr<Certificate> certificate_;
  AuthOptions options_;
  std::vector<std::string> admin_tokens_;
  std::vector<std::string> service_tokens_;
};

}  // namespace throng
