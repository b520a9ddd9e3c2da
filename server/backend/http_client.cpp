#include "server/backend/http_client.h"

#include <curl/curl.h>
#include <pthread.h>

#include <list>
#include <map>
#include <mutex>
#include <set>
#include <stdexcept>
#include <thread>

#include "server/clock.h"

namespace throng {
namespace {

constexpr int kPollMilliseconds = 50;

template <auto Free>
struct Deleter {
  void operator()(auto* handle) const { Free(handle); }
};

struct Transfer {
  HttpRequest request;
  std::function<void(HttpReply)> done;
  Instant deadline;
  size_t room = 0;  // for the reply's body
  HttpReply reply;
  std::unique_ptr<curl_slist, Deleter<curl_slist_free_all>> headers;
  std::unique_ptr<CURL, Deleter<curl_easy_cleanup>> handle;

  void AddHeader(const std::string& line) {
    headers.reset(curl_slist_append(headers.release(), line.c_str()));
  }

  static size_t Append(const char* bytes, size_t /*one*/, size_t count, void* self) {
    Transfer& transfer = *static_cast<Transfer*>(self);
    if (count > transfer.room) return 0;
    transfer.room -= count;
    transfer.reply.body.append(bytes, count);
    return count;
  }

  void Prepare(Instant now) {
    handle.reset(curl_easy_init());
    const auto set = [this](CURLoption option, auto value) { curl_easy_setopt(handle.get(), option, value); };
    set(CURLOPT_URL, request.url.c_str());
    set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_PROXY, "");
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_QUICK_EXIT, 1L);  // or a name that is still being looked up would hold up all the others
    set(CURLOPT_TIMEOUT_MS, static_cast<long>((deadline - now).count() / 1000 + 1));
    set(CURLOPT_USERAGENT, "Throng");
    set(CURLOPT_WRITEFUNCTION, &Append);
    set(CURLOPT_WRITEDATA, this);
    AddHeader("Accept: application/json");
    AddHeader("Expect:");
    if (!request.bearer.empty()) AddHeader("Authorization: Bearer " + request.bearer);
    if (request.method != "GET") {
      AddHeader(request.body.empty() ? "Content-Type:" : "Content-Type: application/json");
      set(CURLOPT_POSTFIELDS, request.body.c_str());
      set(CURLOPT_POSTFIELDSIZE, static_cast<long>(request.body.size()));
    }
    set(CURLOPT_HTTPHEADER, headers.get());
  }

  void Finish(CURLcode code) {
    using Failure = HttpReply::Failure;
    switch (code) {
      case CURLE_OK: {
        long status = 0;
        curl_easy_getinfo(handle.get(), CURLINFO_RESPONSE_CODE, &status);
        reply.status = static_cast<int>(status);
        return done(std::move(reply));
      }
      case CURLE_WRITE_ERROR: return done({Failure::kTooLarge});
      case CURLE_OPERATION_TIMEDOUT: return done({Failure::kTimeout});
      case CURLE_COULDNT_RESOLVE_HOST:
      case CURLE_COULDNT_CONNECT: return done({Failure::kNoConnection, curl_easy_strerror(code)});
      default: return done({Failure::kBroken, curl_easy_strerror(code)});
    }
  }
};

CURLM* OpenMulti() {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  CURLM* multi = started == CURLE_OK ? curl_multi_init() : nullptr;
  if (multi == nullptr) throw std::runtime_error("libcurl did not start");
  return multi;
}

}  // namespace

class HttpClient::Loop {
 public:
  explicit Loop(Limits limits) : limits_(std::move(limits)) {}

  void Send(HttpRequest request, std::function<void(HttpReply)> done) {
    const std::scoped_lock lock(mutex_);
    if (sent_.empty()) curl_multi_wakeup(multi_.get());
    sent_.push_back(
        {std::move(request), std::move(done), ReadClock() + limits_.timeout, limits_.reply_bytes});
  }

 private:
  void Run(const std::stop_token& stop) {
    pthread_setname_np(pthread_self(), "http");
    while (!stop.stop_requested()) {
      StartWaiting();
      int running = 0;
      curl_multi_perform(multi_.get(), &running);
      if (!FinishDone()) curl_multi_poll(multi_.get(), nullptr, 0, kPollMilliseconds, nullptr);
    }
    for (const auto& [handle, transfer] : active_) curl_multi_remove_handle(multi_.get(), handle);
  }

  // All have the same time, so they run out of it in order.
  void StartWaiting() {
    {
      const std::scoped_lock lock(mutex_);
      waiting_.splice(waiting_.end(), sent_);
    }
    const Instant now = ReadClock();
    for (; !waiting_.empty() && waiting_.front().deadline <= now; waiting_.pop_front())
      waiting_.front().Finish(CURLE_OPERATION_TIMEDOUT);
    if (!limits_.may_start()) return;
    for (auto next = waiting_.begin(); next != waiting_.end() && active_.size() < limits_.connections;) {
      if (!next->request.order.empty() && !busy_orders_.insert(next->request.order).second) {
        ++next;
        continue;
      }
      auto transfer = std::make_unique<Transfer>(std::move(*next));
      next = waiting_.erase(next);
      transfer->Prepare(now);
      CURL* handle = transfer->handle.get();
      curl_multi_add_handle(multi_.get(), handle);
      active_[handle] = std::move(transfer);
    }
  }

  // Returns whether there were any.
  bool FinishDone() {
    const size_t before = active_.size();
    int left = 0;
    while (const CURLMsg* message = curl_multi_info_read(multi_.get(), &left)) {
      const CURLcode code = message->data.result;
      const auto transfer = active_.extract(message->easy_handle);
      curl_multi_remove_handle(multi_.get(), transfer.key());
      busy_orders_.erase(transfer.mapped()->request.order);
      transfer.mapped()->Finish(code);
    }
    return active_.size() < before;
  }

  const Limits limits_;
  std::unique_ptr<CURLM, Deleter<curl_multi_cleanup>> multi_{OpenMulti()};

  std::mutex mutex_;
  std::list<Transfer> sent_;

  std::list<Transfer> waiting_;
  std::map<CURL*, std::unique_ptr<Transfer>> active_;
  std::set<std::string> busy_orders_;
  std::jthread thread_{[this](const std::stop_token& stop) { Run(stop); }};
};

HttpClient::HttpClient(Limits limits) : loop_(std::make_unique<Loop>(std::move(limits))) {}

HttpClient::~HttpClient() = default;

void HttpClient::Send(HttpRequest request, std::function<void(HttpReply)> done) {
  loop_->Send(std::move(request), std::move(done));
}

}  // namespace throng
