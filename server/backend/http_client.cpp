#include "server/backend/http_client.h"

#include <curl/curl.h>
#include <pthread.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <list>
#include <map>
#include <mutex>
#include <random>
#include <set>
#include <stdexcept>
#include <thread>
#include <utility>

#include "server/base/clock.h"

namespace throng {
namespace {

constexpr int kPollMilliseconds = 50;

// The pause before each retry is twice the last, between these, and is cut by up to half at random.
constexpr Duration kFirstPause = std::chrono::milliseconds(100);
constexpr Duration kLongestPause = std::chrono::seconds(1);

// A request that cannot be repeated keeps off a connection that the other side may be closing as idle.
constexpr long kMaxIdleSecondsForOneTry = 1;

template <auto Free>
struct Deleter {
  void operator()(auto* handle) const { Free(handle); }
};

using Easy = std::unique_ptr<CURL, Deleter<curl_easy_cleanup>>;

// What all of a client's connections have in common, so that a new one costs little.
class Tls {
 public:
  Tls() {
    curl_share_setopt(sessions_.get(), CURLSHOPT_SHARE, CURL_LOCK_DATA_SSL_SESSION);
    // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets a variable
    char* bundle = std::getenv("SSL_CERT_FILE");
    const Easy defaults(curl_easy_init());
    if (bundle == nullptr || *bundle == '\0') curl_easy_getinfo(defaults.get(), CURLINFO_CAINFO, &bundle);
    if (bundle != nullptr) bundle_ = bundle;
  }

  // libcurl keeps the certificates that it has read only if it has no folder of them besides.
  void Configure(CURL* handle) const {
    curl_easy_setopt(handle, CURLOPT_SHARE, sessions_.get());
    if (bundle_.empty()) return;
    curl_easy_setopt(handle, CURLOPT_CAINFO, bundle_.c_str());
    curl_easy_setopt(handle, CURLOPT_CAPATH, static_cast<const char*>(nullptr));
  }

 private:
  std::unique_ptr<CURLSH, Deleter<curl_share_cleanup>> sessions_{curl_share_init()};
  std::string bundle_;
};

// Whether the same request could fare better a moment later.
bool IsPassing(CURLcode code, int status) {
  constexpr std::array kStatuses{408, 429, 500, 502, 503, 504};
  constexpr std::array kLasting{CURLE_WRITE_ERROR, CURLE_OPERATION_TIMEDOUT, CURLE_PEER_FAILED_VERIFICATION,
                                CURLE_SSL_CACERT_BADFILE, CURLE_URL_MALFORMAT};
  return code == CURLE_OK ? std::ranges::count(kStatuses, status) > 0
                          : std::ranges::count(kLasting, code) == 0;
}

HttpReply ReplyOf(CURLcode code, int status, std::string body) {
  using Failure = HttpReply::Failure;
  switch (code) {
    case CURLE_OK: return {.status = status, .body = std::move(body)};
    case CURLE_WRITE_ERROR: return {Failure::kTooLarge};
    case CURLE_OPERATION_TIMEDOUT: return {Failure::kTimeout};
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT: return {Failure::kNoConnection, curl_easy_strerror(code)};
    case CURLE_ABORTED_BY_CALLBACK: return {Failure::kBroken, "the connection closed with no answer"};
    default: return {Failure::kBroken, curl_easy_strerror(code)};
  }
}

struct Transfer {
  HttpRequest request;
  std::function<void(HttpReply)> done;
  Instant deadline;
  size_t max_reply_bytes = 0;
  HttpReply reply;  // of the last try
  bool was_sent = false;
  Duration pause = kFirstPause;
  std::unique_ptr<curl_slist, Deleter<curl_slist_free_all>> headers;
  Easy handle;
  std::string received;

  bool IsRepeatable() const { return request.method != "POST" && request.method != "PATCH"; }
  bool MaySend() const { return !was_sent || IsRepeatable(); }

  void AddHeader(const std::string& line) {
    headers.reset(curl_slist_append(headers.release(), line.c_str()));
  }

  static size_t Append(const char* bytes, size_t /*one*/, size_t count, void* self) {
    Transfer& transfer = *static_cast<Transfer*>(self);
    if (transfer.received.size() + count > transfer.max_reply_bytes) return 0;
    transfer.received.append(bytes, count);
    return count;
  }

  // When a kept connection closes with no answer, libcurl sends the request again by itself.
  static int BeforeSending(void* self, char* /*address*/, char* /*own_address*/, int /*port*/,
                           int /*own_port*/) {
    Transfer& transfer = *static_cast<Transfer*>(self);
    if (!transfer.MaySend()) return CURL_PREREQFUNC_ABORT;
    transfer.was_sent = true;
    return CURL_PREREQFUNC_OK;
  }

  void Prepare(Instant now, const Tls& tls) {
    handle.reset(curl_easy_init());
    tls.Configure(handle.get());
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
    set(CURLOPT_PREREQFUNCTION, &BeforeSending);
    set(CURLOPT_PREREQDATA, this);
    if (!IsRepeatable()) set(CURLOPT_MAXAGE_CONN, kMaxIdleSecondsForOneTry);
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

  // Sets `reply`, and returns how long the other side has asked to be left alone.
  Duration EndTry(CURLcode code) {
    long status = 0;
    curl_off_t retry_after = 0;
    curl_easy_getinfo(handle.get(), CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(handle.get(), CURLINFO_RETRY_AFTER, &retry_after);
    handle.reset();
    headers.reset();
    reply = ReplyOf(code, static_cast<int>(status), std::exchange(received, {}));
    return std::chrono::seconds(std::clamp<curl_off_t>(retry_after, 0, INT32_MAX));
  }
};

CURLM* OpenMulti(size_t connections) {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  CURLM* multi = started == CURLE_OK ? curl_multi_init() : nullptr;
  if (multi == nullptr) throw std::runtime_error("libcurl did not start");
  curl_multi_setopt(multi, CURLMOPT_MAXCONNECTS, static_cast<long>(connections));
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
      StartRetries();
      StartWaiting();
      int running = 0;
      curl_multi_perform(multi_.get(), &running);
      if (!FinishDone()) curl_multi_poll(multi_.get(), nullptr, 0, kPollMilliseconds, nullptr);
    }
    for (const auto& [handle, transfer] : active_) curl_multi_remove_handle(multi_.get(), handle);
  }

  bool HasRoom() const { return active_.size() < limits_.connections; }

  void Start(std::unique_ptr<Transfer> transfer, Instant now) {
    transfer->Prepare(now, tls_);
    CURL* handle = transfer->handle.get();
    curl_multi_add_handle(multi_.get(), handle);
    active_[handle] = std::move(transfer);
  }

  void Finish(Transfer& transfer) {
    busy_orders_.erase(transfer.request.order);
    transfer.done(std::move(transfer.reply));
  }

  void StartRetries() {
    const Instant now = ReadClock();
    const bool may_start = !pausing_.empty() && limits_.may_start();
    for (auto next = pausing_.begin(); next != pausing_.end() && next->first <= now;) {
      if (next->second->deadline <= now) {
        Finish(*pausing_.extract(next++).mapped());
      } else if (may_start && HasRoom()) {
        Start(std::move(pausing_.extract(next++).mapped()), now);
      } else {
        ++next;
      }
    }
  }

  // All have the same time, so they run out of it in order.
  void StartWaiting() {
    {
      const std::scoped_lock lock(mutex_);
      waiting_.splice(waiting_.end(), sent_);
    }
    const Instant now = ReadClock();
    for (; !waiting_.empty() && waiting_.front().deadline <= now; waiting_.pop_front())
      waiting_.front().done({HttpReply::Failure::kTimeout});
    if (!limits_.may_start()) return;
    for (auto next = waiting_.begin(); next != waiting_.end() && HasRoom();) {
      if (!next->request.order.empty() && !busy_orders_.insert(next->request.order).second) {
        ++next;
        continue;
      }
      Start(std::make_unique<Transfer>(std::move(*next)), now);
      next = waiting_.erase(next);
    }
  }

  // Returns whether there were any.
  bool FinishDone() {
    const size_t before = active_.size();
    int left = 0;
    while (const CURLMsg* message = curl_multi_info_read(multi_.get(), &left)) {
      const CURLcode code = message->data.result;
      CURL* handle = message->easy_handle;
      curl_multi_remove_handle(multi_.get(), handle);
      EndTry(std::move(active_.extract(handle).mapped()), code);
    }
    return active_.size() < before;
  }

  // It keeps its order's turn through a pause, so that an older save never lands after a newer one.
  void EndTry(std::unique_ptr<Transfer> transfer, CURLcode code) {
    const Duration asked = transfer->EndTry(code);
    const Duration pause = std::exchange(transfer->pause, std::min(2 * transfer->pause, kLongestPause));
    const Duration jitter(std::uniform_int_distribution<Duration::rep>(0, pause.count() / 2)(random_));
    const Instant again = ReadClock() + std::max(pause - jitter, asked);
    if (limits_.retries && transfer->MaySend() && IsPassing(code, transfer->reply.status) &&
        again + kFirstPause < transfer->deadline) {
      pausing_.emplace(again, std::move(transfer));
    } else {
      Finish(*transfer);
    }
  }

  const Limits limits_;
  std::unique_ptr<CURLM, Deleter<curl_multi_cleanup>> multi_{OpenMulti(limits_.connections)};
  const Tls tls_;

  std::mutex mutex_;
  std::list<Transfer> sent_;

  std::list<Transfer> waiting_;
  std::map<CURL*, std::unique_ptr<Transfer>> active_;
  std::multimap<Instant, std::unique_ptr<Transfer>> pausing_;  // until their next try
  std::set<std::string> busy_orders_;
  std::minstd_rand random_{std::random_device()()};
  std::jthread thread_{[this](const std::stop_token& stop) { Run(stop); }};
};

HttpClient::HttpClient(Limits limits) : loop_(std::make_unique<Loop>(std::move(limits))) {}

HttpClient::~HttpClient() = default;

void HttpClient::Send(HttpRequest request, std::function<void(HttpReply)> done) {
  loop_->Send(std::move(request), std::move(done));
}

}  // namespace throng
