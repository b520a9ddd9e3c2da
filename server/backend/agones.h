// Keeps the Agones sidecar informed: ready, health, the count of players, and the end. Agones never removes
// an allocated server, so this also finds out when one is of no more use.
#pragma once

#include <future>
#include <optional>
#include <string>

#include "common/base/result.h"
#include "common/base/time.h"
#include "server/backend/http_client.h"

namespace throng {

class Agones {
 public:
  static constexpr const char* kPortVariable = "AGONES_SDK_HTTP_PORT";

  struct Standing {
    uint64_t frames = 0;  // health is reported only while this grows
    int players = 0;
    int capacity = 0;
    bool takes_players = true;
    bool is_over = false;
    Duration empty_limit{};  // zero for none
  };

  // From the variable's text.
  static Result<uint16_t> ParsePort(const std::string& text);

  explicit Agones(uint16_t port);

  // Several times a second. It never blocks.
  void Poll(Instant now, const Standing& standing);

  bool HasShutDown() const { return has_shut_down_; }
  // It is allocated, has been empty beyond the limit, and no player can be on the way.
  bool HasStoodEmpty() const { return has_stood_empty_; }

 private:
  // One kind of request, of which one is out at a time.
  struct Call {
    std::future<HttpReply> reply;
    Instant next;
    bool is_failing = false;

    bool IsDue(Instant now) const { return !reply.valid() && now >= next; }
  };

  enum class Readiness : uint8_t { kUntold, kUnsure, kTold };

  // What the sidecar says of this server.
  struct GameServer {
    std::string state;
    std::string last_allocated;  // changes with each allocation
    bool is_retiring = false;

    static GameServer Parse(const std::string& text);
    bool HasBeenReady() const;
  };

  void Start(Call& call, Instant next, const std::string& method, const std::string& path,
             const std::string& body = "{}");
  static std::optional<HttpReply> Take(Call& call, const std::string& what);
  void PollReady(Instant now, const Standing& standing);
  void PollGameServer(Instant now, const Standing& standing);
  void PollPlayers(Instant now, const Standing& standing);
  bool IsPastEmptyLimit(Instant at, const Standing& standing) const;

  std::string base_;
  Call ready_;
  Call look_;
  Call health_;
  Call players_;
  Call shutdown_;
  Readiness readiness_ = Readiness::kUntold;
  uint64_t frames_seen_ = 0;
  std::string players_told_;
  Instant players_told_at_;
  GameServer game_server_;
  Instant looked_at_;
  Instant empty_since_;  // or since its last allocation
  bool has_stood_empty_ = false;
  bool has_shut_down_ = false;
  HttpClient http_;
};

}  // namespace throng
