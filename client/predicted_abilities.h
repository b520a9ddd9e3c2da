// The pawn's abilities as the owner expects them: what the server confirmed, plus the requests still out.
#pragma once

#include <algorithm>
#include <cstdint>
#include <tuple>
#include <vector>

#include "common/game.h"

namespace throng {

class PredictedAbilities {
 public:
  static constexpr size_t kMaxUnanswered = 256;

  PredictedAbilities() = default;
  explicit PredictedAbilities(const GameDefinition& game)
      : game_(&game), confirmed_(game.Type(game.pawn_type).global_cooldown_ticks) {}

  void SetGranted(AbilityId ability, bool granted) {
    std::ignore = granted ? confirmed_.Grant(ability) : confirmed_.Revoke(ability);
  }

  Verdict Check(AbilityId ability, TickNumber tick, const Pose& pose) const {
    AbilityComponent predicted = confirmed_;
    for (const Request& request : unanswered_) {
      if (request.expected)
        predicted.StartCooldowns(request.ability, game_->Ability(request.ability), request.tick);
    }
    return predicted.Check(ability, tick, [&] { return CanExecute(game_->Ability(ability), pose); });
  }

  // Returns the request's number.
  uint32_t Add(AbilityId ability, TickNumber tick, const Pose& pose) {
    unanswered_.push_back({next_number_, ability, tick, Check(ability, tick, pose) == Verdict::kAccepted});
    return next_number_++;
  }

  // `tick` is the server's, which may not be the one asked for. Returns false if there is no such request.
  bool Answer(uint32_t number, AbilityId ability, Verdict verdict, TickNumber tick) {
    const auto request = std::ranges::find(unanswered_, number, &Request::number);
    if (request == unanswered_.end() || request->ability != ability) return false;
    if (verdict == Verdict::kAccepted) confirmed_.StartCooldowns(ability, game_->Ability(ability), tick);
    unanswered_.erase(request);
    return true;
  }

  size_t Unanswered() const { return unanswered_.size(); }

 private:
  struct Request {
    uint32_t number = 0;
    AbilityId ability{};
    TickNumber tick;
    bool expected = false;  // to be accepted
  };

  const GameDefinition* game_ = nullptr;
  AbilityComponent confirmed_;
  std::vector<Request> unanswered_;
  uint32_t next_number_ = 0;
};

}  // namespace throng
