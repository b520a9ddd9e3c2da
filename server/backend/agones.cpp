#include "server/backend/agones.h"

#include <spdlog/spdlog.h>

#include <utility>

#include "common/json.h"
#include "common/text.h"

namespace throng {
namespace {

// By default Agones gives up after three periods of 5 s without a ping.
constexpr Duration kHealthInterval = std::chrono::seconds(2);
constexpr Duration kRetryInterval = std::chrono::seconds(1);
constexpr Duration kSidecarTimeout = std::chrono::seconds(2);
constexpr size_t kMaxSidecarReplyBytes = size_t{1} << 20;
constexpr size_t kKindsOfCall = 4;

// Whether a GameServer shows that it has been made ready.
bool HasBeenReady(const std::string& game_server) {
  const nlohmann::json json = nlohmann::json::parse(game_server, nullptr, false);
  const nlohmann::json::json_pointer state("/status/state");
  if (!json.contains(state)) return false;
  return json[state] == "RequestReady" || json[state] == "Ready" || json[state] == "Reserved" ||
         json[state] == "Allocated";
}

}  // namespace

Result<uint16_t> Agones::ParsePort(const std::string& text) {
  const double port = ParseNumber(Trim(text)).value_or(0);
  if (port < 1 || port > UINT16_MAX || port != static_cast<uint16_t>(port))
    return Error{std::string(kPortVariable) + ": must be a port from 1 to 65535, not " + Quote(text)};
  return static_cast<uint16_t>(port);
}

Agones::Agones(uint16_t port)
    : base_("http://localhost:" + std::to_string(port)),
      http_({kSidecarTimeout, kMaxSidecarReplyBytes, kKindsOfCall}) {}

void Agones::Poll(Instant now, const Standing& standing) {
  PollReady(now, standing);
  PollPlayers(now, standing);

  Take(health_, "health");
  const bool has_ticked = std::exchange(frames_seen_, standing.frames) != standing.frames;
  if (has_ticked && health_.IsDue(now)) Start(health_, now + kHealthInterval, "POST", "/health");

  if (const std::optional<HttpReply> reply = Take(shutdown_, "the shutdown"))
    has_shut_down_ = reply->IsSuccess();
  if (standing.is_over && !has_shut_down_ && shutdown_.IsDue(now))
    Start(shutdown_, now + kRetryInterval, "POST", "/shutdown");
}

// A second /ready would put an allocated server back in the pool. So after one that may have arrived, it
// looks first.
void Agones::PollReady(Instant now, const Standing& standing) {
  if (const std::optional<HttpReply> reply = Take(ready_, "readiness")) {
    if (reply->IsSuccess() && (readiness_ == Readiness::kUntold || HasBeenReady(reply->body))) {
      readiness_ = Readiness::kTold;
      spdlog::info("told Agones that the server is ready");
    } else if (reply->failure == HttpReply::Failure::kNone) {
      readiness_ = Readiness::kUntold;
    } else if (reply->failure != HttpReply::Failure::kNoConnection) {
      readiness_ = Readiness::kUnsure;
    }
  }
  if (readiness_ == Readiness::kTold || !standing.takes_players || standing.frames == 0 || !ready_.IsDue(now))
    return;
  if (readiness_ == Readiness::kUnsure) return Start(ready_, now + kRetryInterval, "GET", "/gameserver", "");
  Start(ready_, now + kRetryInterval, "POST", "/ready");
}

// A server that takes no more players has no room, so an allocation that asks for room passes it by.
void Agones::PollPlayers(Instant now, const Standing& standing) {
  if (const std::optional<HttpReply> reply = Take(players_, "the counter \"players\"");
      reply && !reply->IsSuccess())
    players_told_.clear();
  const int capacity =
      standing.takes_players ? std::max(standing.capacity, standing.players) : standing.players;
  const std::string body =
      WriteJson({{"count", std::to_string(standing.players)}, {"capacity", std::to_string(capacity)}});
  if (body == players_told_ || !players_.IsDue(now)) return;
  players_told_ = body;
  Start(players_, now + kRetryInterval, "PATCH", "/v1beta1/counters/players", body);
}

void Agones::Start(Call& call, Instant next, const std::string& method, const std::string& path,
                   const std::string& body) {
  auto promise = std::make_shared<std::promise<HttpReply>>();
  call.reply = promise->get_future();
  call.next = next;
  http_.Send({method, base_ + path, body},
             [promise](HttpReply reply) { promise->set_value(std::move(reply)); });
}

// Only the first of a run of failures is logged.
std::optional<HttpReply> Agones::Take(Call& call, const std::string& what) {
  if (!call.reply.valid() || call.reply.wait_for(Duration::zero()) != std::future_status::ready)
    return std::nullopt;
  HttpReply reply = call.reply.get();
  if (!std::exchange(call.is_failing, !reply.IsSuccess()) && call.is_failing) {
    const std::string cause = reply.status != 0 ? "status " + std::to_string(reply.status) : reply.cause;
    spdlog::warn("cannot tell Agones of {}, and will go on trying: {}", what,
                 cause.empty() ? "no answer" : cause);
  }
  return reply;
}

}  // namespace throng
