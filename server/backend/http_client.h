// Makes HTTP requests on a thread of its own, with libcurl. It follows no redirect and uses no proxy, and
// sends a POST or a PATCH at most once.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "common/base/time.h"

namespace throng {

struct HttpRequest {
  std::string method;
  std::string url;
  std::string body;    // JSON, or empty
  std::string bearer;  // or empty
  std::string order;   // unless it is empty, those with the same one go one after another
};

struct HttpReply {
  // Only after kNoConnection is it sure that the other side did nothing.
  enum class Failure : uint8_t { kNone, kNoConnection, kBroken, kTimeout, kTooLarge };

  Failure failure{};
  std::string cause;
  int status = 0;
  std::string body;

  bool IsSuccess() const { return failure == Failure::kNone && status / 100 == 2; }
};

class HttpClient {
 public:
  struct Limits {
    Duration timeout{};  // from Send
    size_t reply_bytes = 0;
    size_t connections = 0;
    std::function<bool()> may_start = [] { return true; };  // asked on the client's thread
    // Whether a request that fails is tried again while it has time, if that is safe and may help.
    bool retries = false;
  };

  explicit HttpClient(Limits limits);
  HttpClient(const HttpClient&) = delete;
  HttpClient& operator=(const HttpClient&) = delete;

  // Gives up all that is unanswered, without a word.
  ~HttpClient();

  // From any thread, and at once. `done` runs on the client's. It is for the caller to bound how many it
  // sends.
  void Send(HttpRequest request, std::function<void(HttpReply)> done);

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace throng
