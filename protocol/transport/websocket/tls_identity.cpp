#include "protocol/transport/websocket/tls_identity.h"

#include <boost/asio/ssl/context.hpp>

namespace throng {

Result<> TlsIdentity::Replace(const std::string& chain, const std::string& key) {
  namespace ssl = boost::asio::ssl;
  auto context = std::make_shared<ssl::context>(ssl::context::tls_server);
  SSL_CTX_set_min_proto_version(context->native_handle(), TLS1_2_VERSION);
  SSL_CTX_set_options(context->native_handle(), SSL_OP_NO_RENEGOTIATION);
  // Or OpenSSL would ask at the terminal.
  context->set_password_callback([](size_t, ssl::context::password_purpose) { return std::string(); });

  boost::system::error_code error;
  std::ignore = context->use_certificate_chain(boost::asio::buffer(chain), error);
  if (error) return Error{"the certificate is not PEM, or is damaged: " + error.message()};
  std::ignore = context->use_private_key(boost::asio::buffer(key), ssl::context::pem, error);
  if (error || SSL_CTX_check_private_key(context->native_handle()) != 1)
    return Error{"the key is not the certificate's, or is not PEM without a password"};
  const std::scoped_lock lock(mutex_);
  context_ = std::move(context);
  return {};
}

}  // namespace throng
