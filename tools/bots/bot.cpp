#include "tools/bots/bot.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "client/animation/montage_parts.h"

namespace throng {
namespace {

constexpr double kSecondsPerCast = 5;
constexpr double kSecondsPerHold = 0.5;
constexpr double kSecondsPerHeldAbility = 10;  // from letting go of one to holding the next
constexpr double kMinHalfSide = 10;

}  // namespace

void Bot::Play(Instant now) {
  for (const ClientEvent& event : client_.Events()) Note(event, now);
  if (client_.State() != ClientState::kReady) return;

  walker_.Step(random_, std::max(Plaza::HalfSideFor(client_.WorldSize()), kMinHalfSide));
  const double tilt = MoveInput::kFullTilt * walker_.WantedSpeed() / Walker::kRunSpeed;
  client_.SetInput({.x = static_cast<int16_t>(tilt * std::cos(walker_.Yaw())),
                    .y = static_cast<int16_t>(tilt * std::sin(walker_.Yaw())),
                    .yaw = walker_.GetPose().yaw,
                    .jump = walker_.JustJumped()});

  if (!abilities_.empty() && random_.Chance(1 / (kSecondsPerCast * kFramesPerSecond))) {
    const AbilityId ability = abilities_[random_.Below(static_cast<uint32_t>(abilities_.size()))];
    // One that is still cooling down is simply not cast.
    const Result<Verdict> verdict = client_.ExecuteAbilityById(ability);
    if (verdict && *verdict == Verdict::kAccepted) last_cast_ = ability;
  }
  if (last_cast_ && IsHolding() && random_.Chance(1 / (kSecondsPerHold * kFramesPerSecond)))
    std::ignore = client_.ReleaseAbility(*last_cast_);
  if (!held_abilities_.empty()) PlayHeldAbilities();
}

// They come on top of the casts, so that a game does not get lighter by having them.
void Bot::PlayHeldAbilities() {
  if (!random_.Chance(1 / ((held_ ? kSecondsPerHold : kSecondsPerHeldAbility) * kFramesPerSecond))) return;
  if (const std::optional<AbilityId> held = std::exchange(held_, std::nullopt)) {
    std::ignore = client_.ReleaseAbility(*held);
  } else {
    held_ = held_abilities_[random_.Below(static_cast<uint32_t>(held_abilities_.size()))];
    std::ignore = client_.ExecuteAbilityById(*held_);
  }
}

bool Bot::IsHolding() const {
  const std::optional<MontageState> state = client_.GetMontage(client_.Pawn());
  return state && SectionOf(client_.Game(), *state, state->section).on_release != kNoSection;
}

void Bot::Note(const ClientEvent& event, Instant now) {
  if (std::holds_alternative<on::Ready>(event)) {
    join_time_ = now - started_;
  } else if (const auto* end = std::get_if<on::Disconnected>(&event)) {
    drop_reason_ = end->reason;
  } else if (const auto* judged = std::get_if<on::AbilityJudged>(&event)) {
    casts_accepted_ +=
        judged->verdict == Verdict::kAccepted && !client_.Game().Ability(judged->ability).held ? 1 : 0;
  } else if (const auto* grant = std::get_if<on::AbilityGrantChanged>(&event)) {
    std::vector<AbilityId>& abilities =
        client_.Game().Ability(grant->ability).held ? held_abilities_ : abilities_;
    std::erase(abilities, grant->ability);
    if (grant->granted) abilities.push_back(grant->ability);
  }
}

}  // namespace throng
