// The certificate of the WebSocket port, and the watch that lets it be renewed.
#pragma once

#include <memory>
#include <optional>

#include "protocol/transport/websocket/tls_identity.h"
#include "server/base/file_watch.h"
#include "server/config/settings/settings.h"

namespace throng {

class Certificate {
 public:
  // Null if the settings name none.
  static Result<std::unique_ptr<Certificate>> Open(const Settings& settings);
  explicit Certificate(const Settings& settings);

  std::shared_ptr<const TlsIdentity> Identity() const { return identity_; }

  // Call it every FileWatch::kPollInterval. It has an outcome once either file has been saved, and after an
  // error the certificate is as it was.
  std::optional<Result<>> Poll(Instant now);

 private:
  Result<> Load();

  FileWatch chain_;
  FileWatch key_;
  std::shared_ptr<TlsIdentity> identity_ = std::make_shared<TlsIdentity>();
};

}  // namespace throng
