// The certificate that a listener shows. It can be replaced while any thread uses it.
#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "common/base/result.h"

namespace boost::asio::ssl {
class context;  // NOLINT(readability-identifier-naming)
}

namespace throng {

class TlsIdentity {
 public:
  // Both are PEM, and the chain begins with the server's own certificate. After an error it is as it was.
  Result<> Replace(const std::string& chain, const std::string& key);

  std::shared_ptr<boost::asio::ssl::context> Context() const {
    const std::scoped_lock lock(mutex_);
    return context_;
  }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<boost::asio::ssl::context> context_;
};

}  // namespace throng
