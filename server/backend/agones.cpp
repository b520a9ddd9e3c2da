#include "server/backend/agones.h"

#include <spdlog/spdlog.h>

#include <utility>

#include "common/base/text.h"
#include "common/values/json.h"

namespace throng {
namespace {

// By default Agones gives up after three periods of 5 s without a ping.
constexpr Duration kHealthInterval = std::chrono::seconds(2);
constexpr Duration kRetryInterval = std::chrono::seconds(1);
constexpr Duration kSidecarTimeout = std::chrono::seconds(2);
constexpr size_t kMaxSidecarReplyBytes = size_t{1} << 20;
constexpr size_t kKindsOfCall = 5;

// An allocator may add to the counter for a player who never comes, so the true count is told again this
// often.
constexpr Duration kRecountInterval = std::chrono::seconds(5);

// For a change of the counter to reach the allocators, and for an allocation made meanwhile to reach the
// sidecar.
constexpr Duration kSettlingTime = std::chrono::seconds(3);

}  // namespace

// The label is the one that docker/fleet.yaml has Agones put on the servers that an update or a scale-down
// has left over.
Agones::GameServer Agones::GameServer::Parse(const std::string& text) {
  const nlohmann::json json = nlohmann::json::parse(text, nullptr, false);
  const auto text_at = [&](const char* path) {
    const nlohmann::json::json_pointer place(path);
    return json.contains(place) && json[place].is_string() ? json[place].get<std::string>() : std::string();
  };
  return {text_at("/status/state"), text_at("/object_meta/annotations/agones.dev~1last-allocated"),
          text_at("/object_meta/labels/throng-retiring") == "true"};
}

bool Agones::GameServer::HasBeenReady() const {
  return state == "RequestReady" || state == "Ready" || state == "Reserved" || state == "Allocated";
}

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
  PollGameServer(now, standing);
  PollPlayers(now, standing);

  Take(health_, "tell Agones of health");
  const bool has_ticked = std::exchange(frames_seen_, standing.frames) != standing.frames;
  if (has_ticked && health_.IsDue(now)) Start(health_, now + kHealthInterval, "POST", "/health");

  if (const std::optional<HttpReply> reply = Take(shutdown_, "tell Agones of the shutdown"))
    has_shut_down_ = reply->IsSuccess();
  if (standing.is_over && !has_shut_down_ && shutdown_.IsDue(now))
    Start(shutdown_, now + kRetryInterval, "POST", "/shutdown");
}

// A second /ready would put an allocated server back in the pool. So after one that may have arrived, it
// looks first.
void Agones::PollReady(Instant now, const Standing& standing) {
  if (const std::optional<HttpReply> reply = Take(ready_, "tell Agones of readiness")) {
    if (reply->IsSuccess() &&
        (readiness_ == Readiness::kUntold || GameServer::Parse(reply->body).HasBeenReady())) {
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

// An empty server first stops offering room, and ends only if a later look shows no allocation since.
void Agones::PollGameServer(Instant now, const Standing& standing) {
  if (standing.players > 0 || game_server_.state != "Allocated") empty_since_ = now;
  if (const std::optional<HttpReply> reply = Take(look_, "ask Agones for the server's state");
      reply && reply->IsSuccess()) {
    const GameServer before = std::exchange(game_server_, GameServer::Parse(reply->body));
    if (game_server_.state != before.state || game_server_.last_allocated != before.last_allocated)
      empty_since_ = now;
    has_stood_empty_ = IsPastEmptyLimit(looked_at_ - kSettlingTime, standing);
  }
  if (readiness_ != Readiness::kTold || !standing.takes_players || !look_.IsDue(now)) return;
  looked_at_ = now;
  Start(look_, now + kRetryInterval, "GET", "/gameserver", "");
}

bool Agones::IsPastEmptyLimit(Instant at, const Standing& standing) const {
  return standing.empty_limit > Duration::zero() && at - empty_since_ >= standing.empty_limit;
}

// A server that wants no more players has no room. An allocation that asks for room then passes it by, and
// the autoscaler makes room elsewhere.
void Agones::PollPlayers(Instant now, const Standing& standing) {
  if (const std::optional<HttpReply> reply = Take(players_, "tell Agones of the counter \"players\"");
      reply && !reply->IsSuccess())
    players_told_.clear();
  const bool wants_players =
      standing.takes_players && !game_server_.is_retiring && !IsPastEmptyLimit(now, standing);
  const int capacity = wants_players ? std::max(standing.capacity, standing.players) : standing.players;
  const std::string body =
      WriteJson({{"count", std::to_string(standing.players)}, {"capacity", std::to_string(capacity)}});
  const bool may_be_raised = game_server_.state != "Ready" && now - players_told_at_ >= kRecountInterval;
  if ((body == players_told_ && !may_be_raised) || !players_.IsDue(now)) return;
  players_told_ = body;
  players_told_at_ = now;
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
    spdlog::warn("cannot {}, and will go on trying: {}", what, cause.empty() ? "no answer" : cause);
  }
  return reply;
}

}  // namespace throng
