#include "server/cluster/nats_broker.h"

#include <nats/nats.h>
#include <pthread.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <thread>

#include "common/base/text.h"
#include "server/auth/key_files.h"
#include "server/base/clock.h"
#include "server/config/settings/cluster_settings.h"

namespace throng {
namespace {

using namespace std::chrono_literals;

// All in milliseconds. A broker that has hung is given up after two seconds, before the edges would take the
// world for gone.
constexpr int64_t kReconnectWait = 100;
constexpr int64_t kPingInterval = 500;
constexpr int kMaxPingsOut = 4;
constexpr int64_t kWriteDeadline = 2000;
constexpr int64_t kCloseLimit = 1000;

// Of what waits to be published. More is dropped, and so is resent like any other loss.
constexpr size_t kMaxQueuedBytes = size_t{64} << 20;

template <auto kDestroy>
struct Destroyer {
  void operator()(auto* handle) const { kDestroy(handle); }
};
using Options = std::unique_ptr<natsOptions, Destroyer<natsOptions_Destroy>>;
using Connection = std::unique_ptr<natsConnection, Destroyer<natsConnection_Destroy>>;
using Subscription = std::unique_ptr<natsSubscription, Destroyer<natsSubscription_Destroy>>;
using Message = std::unique_ptr<natsMsg, Destroyer<natsMsg_Destroy>>;

// The library's text begins with its own file and line.
std::string LastError(natsStatus status) {
  const char* last = nats_GetLastError(nullptr);
  std::string_view text = last != nullptr && *last != 0 ? last : natsStatus_GetText(status);
  if (const size_t place = text.find("): "); place != std::string_view::npos) text.remove_prefix(place + 3);
  return Printable(text, 200);
}

// No error names a file, since a secret may have been written in its place.
Result<> SetCredentials(natsOptions* options, const Settings& settings) {
  if (!settings.cluster_password_file.empty()) {
    const Result<std::vector<std::string>> lines = ReadTokenKeys(settings.cluster_password_file);
    if (!lines) return Error{"Cluster.PasswordFile: " + lines.GetError().message};
    if (lines->size() != 1) return Error{"Cluster.PasswordFile: it must have one line"};
    settings.cluster_user.empty()
        ? natsOptions_SetToken(options, lines->front().c_str())
        : natsOptions_SetUserInfo(options, settings.cluster_user.c_str(), lines->front().c_str());
  }
  if (!settings.cluster_credentials_file.empty()) {
    if (access(settings.cluster_credentials_file.c_str(), R_OK) != 0)
      return Error{"Cluster.CredentialsFile: it is missing, or may not be read"};
    natsOptions_SetUserCredentialsFromFiles(options, settings.cluster_credentials_file.c_str(), nullptr);
  }
  if (!settings.cluster_ca_file.empty() &&
      natsOptions_LoadCATrustedCertificates(options, settings.cluster_ca_file.c_str()) != NATS_OK)
    return Error{"Cluster.CaFile: it is missing, may not be read, or is not PEM text"};
  if (!settings.cluster_certificate_file.empty() &&
      natsOptions_LoadCertificatesChain(options, settings.cluster_certificate_file.c_str(),
                                        settings.cluster_key_file.c_str()) != NATS_OK)
    return Error{
        "Cluster.CertificateFile and KeyFile: one is missing, may not be read or is not PEM text, or they do "
        "not match"};
  return {};
}

class Nats final : public NatsBroker {
 public:
  // The callbacks are over once the library has closed.
  ~Nats() override {
    sender_ = {};
    is_closing_ = true;
    subscriptions_.clear();
    connection_.reset();
    nats_CloseAndWait(kCloseLimit);
  }

  Result<> Open(const Settings& settings) {
    const Result<Options> options = MakeOptions(settings);
    if (!options) return options.GetError();
    natsConnection* connection = nullptr;
    bool has_warned = false;
    for (const Instant deadline = ReadClock() + kStartLimit;; std::this_thread::sleep_for(200ms)) {
      const natsStatus status = natsConnection_Connect(&connection, options->get());
      if (status == NATS_OK) break;
      const std::string problem =
          "no connection to the broker at " + settings.cluster_url + ": " + LastError(status);
      const bool may_pass = status == NATS_NO_SERVER || status == NATS_TIMEOUT || status == NATS_IO_ERROR ||
                            status == NATS_SYS_ERROR;
      if (!may_pass || ReadClock() >= deadline) return Error{problem + " (see [Cluster])"};
      if (!std::exchange(has_warned, true))
        spdlog::warn("{}; trying for {} s", problem, ToSeconds(kStartLimit));
    }
    connection_.reset(connection);
    if (std::cmp_less(natsConnection_GetMaxPayload(connection), kMaxPacketBytes))
      return Error{"the broker's max_payload must be at least 1MB"};
    is_connected_ = true;
    sender_ = std::jthread([this](const std::stop_token& stop) { RunSender(stop); });
    return {};
  }

  void Subscribe(const std::string& subject) override {
    natsSubscription* subscription = nullptr;
    if (natsConnection_SubscribeSync(&subscription, connection_.get(), subject.c_str()) == NATS_OK)
      subscriptions_.emplace_back(subscription);
  }

  void Publish(const std::string& subject, std::string bytes) override {
    batch_.push_back({subject, std::move(bytes)});
  }

  void Flush() override {
    if (batch_.empty()) return;
    {
      const std::scoped_lock lock(mutex_);
      for (Outgoing& message : batch_) {
        if (queued_bytes_ >= kMaxQueuedBytes) break;
        queued_bytes_ += message.bytes.size();
        queue_.push_back(std::move(message));
      }
    }
    batch_.clear();
    has_queued_.notify_one();
  }

  // The library fills the subscriptions in the order of arrival. So once the first is empty, the others have
  // all that came before.
  std::vector<std::string> Receive() override {
    std::vector<std::string> of_first = std::exchange(awaited_, {});
    std::vector<std::string> all;
    for (size_t i = 0; i < subscriptions_.size(); ++i) {
      while (TakeNext(i, 0, i == 0 ? of_first : all)) {
      }
    }
    std::ranges::move(of_first, std::back_inserter(all));
    return all;
  }

  void Wait(Duration limit) override {
    if (subscriptions_.empty() || natsConnection_IsClosed(connection_.get()))
      return std::this_thread::sleep_for(limit);
    TakeNext(0, std::chrono::ceil<std::chrono::milliseconds>(limit).count(), awaited_);
  }

  bool IsConnected() const override { return is_connected_; }

  std::optional<Error> Failure() const override {
    const std::scoped_lock lock(mutex_);
    return failure_;
  }

  std::string OwnAddress() const override {
    char* text = nullptr;
    natsConnection_GetClientIP(connection_.get(), &text);
    const std::unique_ptr<char, Destroyer<free>> owned(text);
    return text != nullptr ? text : "";
  }

 private:
  struct Outgoing {
    std::string subject;
    std::string bytes;
  };

  Result<Options> MakeOptions(const Settings& settings) {
    const Result<std::vector<BrokerUrl>> urls = ParseBrokerUrls(settings.cluster_url);
    natsOptions* made = nullptr;
    if (!urls || natsOptions_Create(&made) != NATS_OK) return Error{"the NATS client cannot start"};
    Options options(made);
    std::vector<const char*> texts;
    for (const BrokerUrl& url : *urls) texts.push_back(url.text.c_str());
    needs_loopback_ =
        !settings.allow_insecure_broker && !(urls->front().has_tls && HasBrokerCredentials(settings));
    natsOptions_SetServers(made, texts.data(), static_cast<int>(texts.size()));
    natsOptions_SetSecure(made, urls->front().has_tls);
    natsOptions_SetName(made, ("throngd " + settings.role + " of " + settings.cluster_name).c_str());
    natsOptions_SetSendAsap(made, true);
    natsOptions_SetMaxReconnect(made, -1);
    natsOptions_SetReconnectWait(made, kReconnectWait);
    natsOptions_SetReconnectJitter(made, kReconnectWait, kReconnectWait);
    // 0 would be the default, which is megabytes of stale frames.
    natsOptions_SetReconnectBufSize(made, 1);
    natsOptions_SetPingInterval(made, kPingInterval);
    natsOptions_SetMaxPingsOut(made, kMaxPingsOut);
    natsOptions_SetWriteDeadline(made, kWriteDeadline);
    natsOptions_SetDisconnectedCB(
        made, [](natsConnection*, void* self) { static_cast<Nats*>(self)->OnLost(); }, this);
    natsOptions_SetReconnectedCB(
        made, [](natsConnection* c, void* self) { static_cast<Nats*>(self)->OnBack(c); }, this);
    natsOptions_SetClosedCB(
        made, [](natsConnection* c, void* self) { static_cast<Nats*>(self)->OnClosed(c); }, this);
    natsOptions_SetErrorHandler(
        made,
        [](natsConnection*, natsSubscription*, natsStatus status, void*) {
          spdlog::warn("the broker reports: {}", natsStatus_GetText(status));
        },
        nullptr);
    if (const Result<> set = SetCredentials(made, settings); !set) return set.GetError();
    return options;
  }

  void OnLost() {
    if (is_connected_.exchange(false) && !is_closing_) spdlog::warn("lost the broker");
  }

  // A broker tells its clients of the others in its cluster, which the settings have not seen.
  void OnBack(natsConnection* connection) {
    std::array<char, 256> text{};
    natsConnection_GetConnectedUrl(connection, text.data(), text.size());
    const Result<BrokerUrl> url = ParseBrokerUrl(text.data());
    if (needs_loopback_ && url && !url->is_loopback)
      return Fail("the broker has led to " + url->text +
                  ", which is beyond loopback and so needs TLS and credentials");
    is_connected_ = true;
    spdlog::info("connected to the broker again, at {}", Printable(text.data(), text.size()));
  }

  void OnClosed(natsConnection* connection) {
    const char* cause = nullptr;
    natsConnection_GetLastError(connection, &cause);
    Fail("the broker has closed the connection for good: " + Printable(cause != nullptr ? cause : "", 200));
  }

  void Fail(std::string cause) {
    const std::scoped_lock lock(mutex_);
    failure_ = Error{std::move(cause)};
  }

  bool TakeNext(size_t subscription, int64_t milliseconds, std::vector<std::string>& taken) {
    natsMsg* next = nullptr;
    const natsStatus status =
        natsSubscription_NextMsg(&next, subscriptions_[subscription].get(), milliseconds);
    if (const Message message(next); message)
      taken.emplace_back(natsMsg_GetData(next), natsMsg_GetDataLength(next));
    return status == NATS_OK || status == NATS_SLOW_CONSUMER;
  }

  // A publish blocks for as long as the broker does not read. The queue is emptied before the thread ends.
  void RunSender(const std::stop_token& stop) {
    pthread_setname_np(pthread_self(), "publish");
    for (std::unique_lock lock(mutex_); has_queued_.wait(lock, stop, [this] { return !queue_.empty(); });
         lock.lock()) {
      const std::vector<Outgoing> taken = std::exchange(queue_, {});
      queued_bytes_ = 0;
      lock.unlock();
      for (const auto& [subject, bytes] : taken) {
        if (is_connected_)
          natsConnection_Publish(connection_.get(), subject.c_str(), bytes.data(),
                                 static_cast<int>(bytes.size()));
      }
    }
  }

  Connection connection_;
  std::vector<Subscription> subscriptions_;
  std::vector<std::string> awaited_;
  std::vector<Outgoing> batch_;
  bool needs_loopback_ = true;
  std::atomic<bool> is_connected_ = false;
  std::atomic<bool> is_closing_ = false;

  mutable std::mutex mutex_;
  std::condition_variable_any has_queued_;
  std::vector<Outgoing> queue_;
  size_t queued_bytes_ = 0;
  std::optional<Error> failure_;
  std::jthread sender_;
};

}  // namespace

Result<std::unique_ptr<NatsBroker>> NatsBroker::Connect(const Settings& settings) {
  auto broker = std::make_unique<Nats>();
  if (const Result<> opened = broker->Open(settings); !opened) return opened.GetError();
  return std::unique_ptr<NatsBroker>(std::move(broker));
}

}  // namespace throng
