// An edge's end of the cluster. It finds the world, stays in it for as long as it can, and then looks for it
// again. One thread at a time uses it.
#pragma once

#include <memory>
#include <optional>

#include "protocol/transport/running_clock.h"
#include "server/cluster/edge/edge_session.h"

namespace throng {

struct EdgeOptions {
  std::string cluster;  // the world's name
  uint64_t id = 0;      // at random
  std::string name;
  std::string region;
  Endpoints endpoints;
  AuthOptions auth;
  std::string version = ClusterVersion();
};

class EdgeLink {
 public:
  // A world is gone once it has been silent for this long while the broker was not.
  static constexpr Duration kWorldLimit = std::chrono::seconds(4);
  // For the shards to see their clients off, before others take their place.
  static constexpr Duration kPause = std::chrono::milliseconds(500);

  EdgeLink(Broker& broker, const EdgeOptions& options, std::vector<Transport*> transports);

  void Receive(Instant now);
  // Once a frame, or more often.
  void Send();

  // Null before the first session. An ended one stays until the next has begun, and turns clients away.
  const std::shared_ptr<EdgeServer>& GetServer() const { return server_; }

  // Its clients are asked to move, for good.
  void Drain();
  bool IsDraining() const { return is_draining_; }
  // Its clients are left to resume elsewhere.
  void Close();

  // For the shards to answer, and their answers.
  std::vector<to_edge::ViewQuestion> TakeQuestions();
  void Answer(to_world::ViewAnswer answer);
  void Report(const ShardStats& shards);

  bool IsServing() const { return is_serving_; }
  Duration RoundTrip() const { return session_ ? session_->RoundTrip() : Duration{}; }
  LinkStats Stats() const;
  // Why it cannot serve this world at all.
  const std::optional<Error>& Failure() const { return failure_; }

  // For any thread.
  TokenChecker& Tokens() { return tokens_; }

 private:
  void Take(packet::Broadcast& packet);
  void Take(packet::ToEdge& packet);
  void Take(const packet::Refusal& refusal);
  void Take(const packet::Echo& echo);
  void Take(const auto& /*stray*/) { ++port_.stats.malformed; }
  void Begin(WorldId world);
  void CheckSession();
  void End(DisconnectReason reason, const std::string& cause);

  const EdgeOptions options_;
  const std::vector<Transport*> transports_;
  const Subjects subjects_{options_.cluster};
  TokenChecker tokens_{options_.auth};
  PacketPort port_;

  Instant now_;
  // The rest are by this one, so that a process that was paused first reads what has waited for it.
  RunningClock clock_;
  Instant world_heard_;
  Instant answered_;  // when the world last showed that it hears this edge
  Instant next_echo_;
  Instant echo_heard_;
  std::optional<Instant> echoing_since_;
  Instant next_session_;

  uint32_t sessions_ = 0;
  std::unique_ptr<EdgeSession> session_;
  std::shared_ptr<EdgeServer> server_;
  bool is_serving_ = false;
  bool is_draining_ = false;
  bool is_closed_ = false;
  std::optional<Error> failure_;
};

}  // namespace throng
