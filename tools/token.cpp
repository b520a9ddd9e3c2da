// `throng token`: makes keys and tokens.
#include "server/auth/token.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cmath>
#include <iostream>

#include "protocol/messages/stream_messages.h"
#include "server/auth/key_files.h"
#include "server/base/clock.h"
#include "tools/commands.h"
#include "tools/console/json_value.h"

namespace throng {
namespace {

// For its owner alone, and never over another file.
Result<> WriteNewKey(const std::string& path) {
  const std::string text = ToHex(RandomKey()) + "\n";
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  const bool written =
      file >= 0 && write(file, text.data(), text.size()) == std::ssize(text) && fsync(file) == 0;
  const Error failure{path + ": cannot be made: " + std::generic_category().message(errno)};
  if (file >= 0) close(file);
  if (file >= 0 && !written) unlink(path.c_str());
  return written ? Result<>() : failure;
}

}  // namespace

Result<int> RunMakeTokenKey(const std::string& file) {
  if (const Result<> written = WriteNewKey(file); !written) return written.GetError();
  std::cerr << "made " << file << ", for Auth.TokenKeyFile and for your backend\n";
  return EXIT_SUCCESS;
}

Result<int> RunMakeServerKey(const std::string& file) {
  if (std::error_code error; !std::filesystem::exists(file, error)) {
    if (const Result<> written = WriteNewKey(file); !written) return written.GetError();
    std::cerr << "made " << file << ", for Auth.ServerKeyFile; clients pin this public key:\n";
  }
  const Result<Key> secret = ReadServerKey(file);
  if (!secret) return Error{file + ": " + secret.GetError().message};
  std::cout << ToHex(KeyPair::Of(*secret).public_key) << '\n';
  return EXIT_SUCCESS;
}

Result<std::string> MakeToken(const TokenOptions& options, const std::string& key) {
  const Result<Json> extra = ParseJson(options.claims);
  if (!extra || !extra->is_object()) return Error{R"(--claims is a JSON object, such as {"role": "admin"})"};
  if (options.account.empty() || options.account.size() > kMaxAccountBytes)
    return Error{"an account is 1 to " + std::to_string(kMaxAccountBytes) + " bytes long"};

  const int64_t now = std::llround(ReadCalendar());
  Json claims{{"sub", options.account},
              {"aud", options.audience},
              {"iat", now},
              {"exp", now + std::llround(options.seconds)},
              {"jti", ToHex(RandomKey()).substr(0, kKeyBytes)}};
  claims.update(*extra);
  std::string token = SignToken(claims.dump(-1, ' ', false, Json::error_handler_t::replace), key);
  if (token.size() > kMaxTokenBytes)
    return Error{"the token would be longer than " + std::to_string(kMaxTokenBytes) + " bytes"};
  return token;
}

Result<int> RunSignToken(const TokenOptions& options) {
  const Result<std::vector<std::string>> keys = ReadTokenKeys(options.key_file);
  if (!keys) return Error{"--token-key-file: " + keys.GetError().message};
  const Result<std::string> token = MakeToken(options, keys->front());
  if (!token) return token.GetError();
  if (options.seconds > kDefaultMaxTokenSeconds)
    std::cerr
        << "warning: a server refuses a token of so long a life unless Auth.MaxTokenSeconds is raised\n";
  std::cout << *token << '\n';
  return EXIT_SUCCESS;
}

}  // namespace throng
