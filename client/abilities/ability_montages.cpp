// The AbilityClient's part for the montages of the pawn.

#include "client/abilities/ability_client.h"
#include "common/base/text.h"

namespace throng {

// With a body status, the montage is the ability's own.
Result<> AbilityClient::Play(LocalRun& run, uint32_t request, const MontagePlay& play, MontageHooks hooks,
                             const BodyStatus* own) {
  if (Result<> valid = CheckPlay(play, game_, body_.Get().revision); !valid) return valid;
  const order::Play start{run.Await(play, std::move(hooks)), play, HeadingOf(run.target),
                          own != nullptr ? own->attack : std::nullopt};
  body_.Order(request, start, own != nullptr ? std::optional(run.ability) : std::nullopt);
  if (run.IsReleased()) body_.Order(request, order::Release{start.key});
  return {};
}

Result<> AbilityClient::Branch(std::string_view section, bool now) {
  const Playback playback = body_.Get().playback;
  if (playback.phase != MontagePhase::kPlaying)
    return Error{"the pawn is playing no montage, or is blending out"};
  const MontageDefinition& montage = MontageOf(game_, playback);
  const std::optional<SectionIndex> index = montage.FindSection(section);
  if (!index) return Error{montage.name + " has no section " + Quote(section)};
  if (!body_.Order(last_request_ + 1, order::Branch{playback.key, *index, now, true})) {
    return Error{Quote(section) + " is not among the Branches of the section " +
                 montage.sections[playback.section].name};
  }

  using Kind = AbilityRequest::Kind;
  AbilityRequest request = NextRequest(now ? Kind::kJumpToSection : Kind::kSetNextSection, {});
  request.slot = *index;
  request.play = playback.key;
  requests_.Send(request);
  return {};
}

void AbilityClient::OnPawnMontage() {
  const Playback& playback = body_.Get().playback;
  if (playback.phase != MontagePhase::kNone || components_.contains(pawn_))
    Pawn().SetWindows(WindowsOf(game_, playback));
  if (press_ && (!playback.IsLive() || playback.key != press_->during)) press_.reset();
}

// After the server's endings, which may say why a montage has stopped.
void AbilityClient::NotifyRunsOfMontage() {
  const Playback& playback = body_.Get().playback;
  for (const SharedRun& run : runs_) {
    const std::optional<Execution::Montage>& montage = run->montage_;
    if (run->caster != pawn_ || !montage) continue;
    const PlayKey key = montage->key;
    const bool is_current = playback.phase != MontagePhase::kNone && playback.key == key;
    run->Receive(key, is_current ? playback.phase : MontagePhase::kStopped);
  }
}

void AbilityClient::FollowStep() {
  FollowHolds(true);
  Report();
  NotifyRunsOfMontage();
  ForEachRun(pawn_, [this](LocalRun& run) { Pump(run); });
  if (!press_ || !IsOpen(game_, body_.Get().playback, ActionKind::kCombo)) return;
  const Press press = std::move(*press_);
  press_.reset();
  const Result<Verdict> verdict = Confirm(press.ability, press.target, press.parameters, false);
  if (press.released && verdict && *verdict == Verdict::kAccepted && CheckReady()) Release(press.ability);
}

}  // namespace throng
