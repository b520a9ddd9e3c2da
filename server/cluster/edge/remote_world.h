// The world, for a shard on an edge: requests wait here for the link to take them, and the link leaves the
// answers.
#pragma once

#include <map>
#include <mutex>

#include "server/auth/token_checker.h"
#include "server/net/world_access.h"

namespace throng {

class RemoteWorld final : public WorldAccess {
 public:
  explicit RemoteWorld(const TokenChecker& tokens) : tokens_(tokens) {}

  WorldStatus Status() const override {
    const std::scoped_lock lock(mutex_);
    return status_;
  }

  // A bad token goes no further than the edge.
  void Ask(SeatRequest request) override {
    if (auto* admit = std::get_if<seat_request::Admit>(&request.body)) {
      Result<std::optional<Token>> token = tokens_.Check(admit->token);
      if (!token)
        return Answer({request.connection,
                       seat_answer::Evicted{{DisconnectReason::kBadToken}, token.GetError().message}});
      admit->verified = std::move(*token);
    }
    const std::scoped_lock lock(mutex_);
    if (!status_.ending) requests_.push_back(std::move(request));
  }

  std::vector<SeatAnswer> TakeAnswers(uint16_t shard, FrameNumber next_frame) override {
    const std::scoped_lock lock(mutex_);
    std::vector<SeatAnswer> taken = std::exchange(answers_[shard], {});
    auto& evictions = evictions_[shard];
    while (!evictions.empty() && evictions.begin()->first <= next_frame)
      taken.push_back(std::move(evictions.extract(evictions.begin()).mapped()));
    return taken;
  }

  // An edge has no suspended views.
  void Abandon(PlayerId /*player*/) override {}

  // The rest are for the link.
  void SetStatus(const WorldStatus& status) {
    const std::scoped_lock lock(mutex_);
    status_ = status;
  }

  // An eviction waits until the shard has sent the frames before `frame`, so that the game's last words go
  // out first.
  void Answer(SeatAnswer answer, FrameNumber frame = {}) {
    const std::scoped_lock lock(mutex_);
    const uint16_t shard = answer.connection.shard;
    if (std::holds_alternative<seat_answer::Evicted>(answer.body)) {
      evictions_[shard].emplace(frame, std::move(answer));
    } else {
      answers_[shard].push_back(std::move(answer));
    }
  }

  std::vector<SeatRequest> TakeRequests() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(requests_, {});
  }

 private:
  const TokenChecker& tokens_;
  mutable std::mutex mutex_;
  WorldStatus status_;
  std::vector<SeatRequest> requests_;
  std::map<uint16_t, std::vector<SeatAnswer>> answers_;  // by shard
  std::map<uint16_t, std::multimap<FrameNumber, SeatAnswer>> evictions_;
};

}  // namespace throng
