// An HTTP port on which no caller can take much: one request a connection, of a bounded size, in a bounded
// time.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "common/base/result.h"
#include "common/base/time.h"

namespace throng {

struct HttpCall {
  std::string method;  // a HEAD comes as a GET
  std::string path;
  std::map<std::string, std::string> query;
  std::map<std::string, std::string> headers;  // by their names in lower case
  std::string body;

  std::string Header(const std::string& name) const { return headers.contains(name) ? headers.at(name) : ""; }
};

struct HttpAnswer {
  int status = 200;
  std::string type;
  std::string body;
  std::vector<std::pair<std::string, std::string>> headers;
};

class HttpPort {
 public:
  static constexpr size_t kHandlerThreads = 8;
  static constexpr size_t kMaxConnections = 80;

  // Both from when it is accepted.
  static constexpr Duration kHeadLimit = std::chrono::seconds(2);
  static constexpr Duration kConnectionLimit = std::chrono::seconds(5);
  static constexpr uint32_t kMaxHeadBytes = 16 << 10;
  static constexpr size_t kMaxPathBytes = 256;

  using Handler = std::function<HttpAnswer(const HttpCall&)>;

  // Port 0 is any that is free.
  static Result<std::unique_ptr<HttpPort>> Open(const std::string& address, int port);

  HttpPort(const HttpPort&) = delete;
  HttpPort& operator=(const HttpPort&) = delete;
  ~HttpPort();

  int Number() const { return number_; }

  // Once. The handler runs on the port's threads, several at a time, until the port is destroyed.
  void Serve(size_t max_body_bytes, Handler handler);

 private:
  class Listener;
  class Exchange;

  HttpPort();

  std::unique_ptr<Listener> listener_;
  int number_ = 0;
};

}  // namespace throng
