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

  std::vector<SeatAnswer> TakeAnswers(uint16_t shard) override {
    const std::scoped_lock lock(mutex_);
    return std::exchange(answers_[shard], {});
  }

  // An edge has no suspended views.
  void Abandon(PlayerId /*player*/) override {}

  // The rest are for the link.
  void SetStatus(const WorldStatus& status) {
    const std::scoped_lock lock(mutex_);
    status_ = status;
  }

  void Answer(SeatAnswer answer) {
    const std::scoped_lock lock(mutex_);
    answers_[answer.connection.shard].push_back(std::move(answer));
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
};

}  // namespace throng
