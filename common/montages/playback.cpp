#include "common/montages/playback.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "common/game/game_definition.h"
#include "common/movement/geometry.h"

namespace throng {
namespace {

// The rules of one montage, on one playback of it.
class Timeline {
 public:
  Timeline(const GameDefinition& game, Playback& playback)
      : montage_(MontageOf(game, playback)), playback_(playback) {}

  void Enter(SectionIndex section, int32_t offset = 0) {
    playback_.section = section;
    playback_.next_section = Section().next;
    playback_.entry = playback_.position = Section().StartPosition() + offset;
    ++playback_.visit;
  }

  bool Obey(const order::Stop& stop) {
    if (!playback_.IsLive()) return false;
    playback_.phase = MontagePhase::kStopped;
    playback_.blend = stop.blend.value_or(montage_.blend_out);
    return true;
  }

  bool Obey(const order::Release& /*release*/) {
    return playback_.IsLive() && !std::exchange(playback_.released, true);
  }

  bool Obey(const order::Branch& branch) {
    const bool exists = branch.section < montage_.sections.size();
    const bool allowed = branch.by_owner ? exists && (Section().branches >> branch.section & 1) != 0
                                         : exists || (branch.section == kNoSection && !branch.now);
    if (playback_.phase != MontagePhase::kPlaying || !allowed) return false;
    if (branch.now) {
      Enter(branch.section);
      ++playback_.seeks;
    } else {
      playback_.next_section = branch.section;
    }
    return true;
  }

  bool Obey(const order::Rewind& rewind) {
    const auto section = std::ranges::find_if(montage_.sections, [&](const MontageSection& candidate) {
      return rewind.position < candidate.end * kPositionsPerStep;
    });
    if (rewind.position < 0 || section == montage_.sections.end()) return false;
    Enter(static_cast<SectionIndex>(section - montage_.sections.begin()),
          std::min(rewind.position, section->EndPosition() - 1) - section->StartPosition());
    ++playback_.seeks;
    if (Section().on_release != kNoSection) {
      playback_.released = false;
      playback_.held = 0;
    }
    playback_.phase = MontagePhase::kPlaying;
    playback_.blend = montage_.blend_in;
    return true;
  }

  // Up to the end of the step that it is in. Returns how far that was.
  int32_t PlayWithinStep(int64_t distance, AdvanceResult& advance, std::vector<Firing>& fired) {
    if (playback_.released && playback_.phase == MontagePhase::kPlaying && Section().on_release != kNoSection)
      Enter(Section().on_release);
    const int32_t step = Section().StepAt(playback_.position);
    const int32_t from = playback_.position - step * kPositionsPerStep;
    const int32_t span = kPositionsPerStep + (step == Section().end - 1 ? Section().remainder : 0);
    const auto length = static_cast<int32_t>(std::min<int64_t>(distance, span - from));

    for (size_t i = 0; i < montage_.actions.size(); ++i) {
      const MontageAction& action = montage_.actions[i];
      if (from == 0 && action.start == step)
        fired.push_back(
            {playback_.key, playback_.montage, playback_.visit, static_cast<uint8_t>(i), playback_.revision});
      advance.strikes |= action.kind == ActionKind::kHit && step >= action.start && step < action.end;
    }
    if (!montage_.root_motion.empty())
      MoveRoot(montage_.root_motion[step], from, from + length, span, advance.shift);
    if (Section().on_release != kNoSection)
      playback_.held = std::min(playback_.held + length, kMaxMontageSteps * kPositionsPerStep);

    playback_.position += length;
    if (Remaining() == 0 && playback_.next_section != kNoSection) Enter(playback_.next_section);
    if (playback_.next_section == kNoSection && Remaining() <= montage_.blend_out * kPositionsPerStep) {
      playback_.phase = Remaining() == 0 ? MontagePhase::kCompleted : MontagePhase::kBlendingOut;
      playback_.blend = montage_.blend_out;
    }
    return length;
  }

 private:
  const MontageSection& Section() const { return montage_.sections[playback_.section]; }
  int32_t Remaining() const { return Section().EndPosition() - playback_.position; }

  // The parts of a step add up to the whole, so the rate does not change the path.
  void MoveRoot(const RootStep& root, int32_t from, int32_t to, int32_t span, Vec3& shift) {
    const auto part = [&](int64_t whole, Scale scale) {
      const int64_t scaled = DivideRounded(whole * scale, kScaleOfOne);
      return DivideRounded(scaled * to, span) - DivideRounded(scaled * from, span);
    };
    const Angle heading = playback_.heading.value_or(0);
    const auto heading_before = static_cast<Angle>(heading - DivideRounded(int64_t{root.turn} * from, span));
    const Planar across = Rotate({root.forward, root.left}, DirectionOfYaw(heading_before));
    const Scale scale = playback_.root_motion_scale;
    shift = {ClampToWorld(shift.x + part(across.x, scale)), ClampToWorld(shift.y + part(across.y, scale)),
             ClampToWorld(shift.z + part(root.up, scale))};
    playback_.heading = static_cast<Angle>(heading + part(root.turn, kScaleOfOne));
  }

  const MontageDefinition& montage_;
  Playback& playback_;
};

bool Obey(const GameDefinition& game, const order::Play& start, Playback& playback, Revision by) {
  const MontagePlay& play = start.play;
  // It may have been checked by other numbers.
  if (!game.tunings.known.empty() && !CheckPlay(play, game, by)) return false;
  playback = {.key = start.key,
              .montage = play.montage,
              .phase = MontagePhase::kPlaying,
              .play = static_cast<uint8_t>(playback.play + 1),
              .rate = play.rate,
              .root_motion_scale = play.root_motion_scale,
              .blend = game.Montage(play.montage, by).blend_in,
              .heading = start.heading,
              .attack = start.attack,
              .revision = game.tunings.Knows(by) ? by : game.tunings.current};
  Timeline(game, playback).Enter(play.start_section, play.start_step * kPositionsPerStep);
  return true;
}

bool Obey(const GameDefinition& game, const auto& order, Playback& playback, Revision /*by*/) {
  return playback.phase != MontagePhase::kNone && order.key == playback.key &&
         Timeline(game, playback).Obey(order);
}

}  // namespace

const MontageDefinition& MontageOf(const GameDefinition& game, const Playback& playback) {
  return game.Montage(playback.montage, playback.revision);
}

void StopIfForgotten(const GameDefinition& game, Playback& playback) {
  if (game.tunings.Knows(playback.revision)) return;
  playback = {.key = playback.key,
              .montage = playback.montage,
              .phase = playback.IsLive() ? MontagePhase::kStopped : playback.phase,
              .play = playback.play,
              .revision = game.tunings.current};
}

int32_t StepOf(const GameDefinition& game, const Playback& playback) {
  return MontageOf(game, playback).sections[playback.section].StepAt(playback.position);
}

bool IsValid(const Playback& playback, const GameDefinition& game) {
  if (playback.phase == MontagePhase::kNone) return !playback.attack;
  if (playback.phase > MontagePhase::kStopped || IndexOf(playback.montage) >= game.montages.size())
    return false;
  const std::vector<MontageSection>& sections = MontageOf(game, playback).sections;
  if (playback.section >= sections.size()) return false;
  const MontageSection& section = sections[playback.section];
  const int32_t last = section.EndPosition() - (playback.IsLive() ? 1 : 0);
  return (playback.next_section < sections.size() || playback.next_section == kNoSection) &&
         IsBetween(playback.position, section.StartPosition(), last) &&
         IsBetween(playback.held, 0, int64_t{kMaxMontageSteps} * kPositionsPerStep) &&
         IsBetween(playback.rate, kMinRate, kMaxScale) && playback.root_motion_scale <= kMaxScale &&
         (!playback.attack || IndexOf(*playback.attack) < game.attacks.size());
}

Result<> CheckPlay(const MontagePlay& play, const GameDefinition& game, std::optional<Revision> by) {
  if (IndexOf(play.montage) >= game.montages.size()) return Error{"there is no such montage"};
  const MontageDefinition& montage = game.Montage(play.montage, by);
  if (play.start_section >= montage.sections.size()) return Error{montage.name + " has no such section"};
  const MontageSection& section = montage.sections[play.start_section];
  if (!IsBetween(play.start_step, 0, section.end - section.start - 1))
    return Error{"the start time is not within the section " + section.name + " of " + montage.name};
  if (!IsBetween(play.rate, kMinRate, kMaxScale)) return Error{"the rate is not from 0.1 to 8"};
  const auto is_too_short = [&](const MontageAction& action) {
    return action.kind > ActionKind::kHit && (action.end - action.start) * kPositionsPerStep < play.rate;
  };
  if (std::ranges::any_of(montage.actions, is_too_short))
    return Error{"at this rate " + montage.name + " would step over a window"};
  if (play.root_motion_scale > kMaxScale) return Error{"the root-motion scale is not from 0 to 8"};
  return {};
}

bool Apply(const GameDefinition& game, const MontageOrder& order, Playback& playback, Revision by) {
  return std::visit([&](const auto& body) { return Obey(game, body, playback, by); }, order);
}

AdvanceResult Advance(const GameDefinition& game, int64_t distance, Playback& playback,
                      std::vector<Firing>& fired) {
  AdvanceResult advance;
  while (distance > 0 && playback.IsLive())
    distance -= Timeline(game, playback).PlayWithinStep(distance, advance, fired);
  return advance;
}

void ListFired(const GameDefinition& game, const Playback& playback, std::vector<Firing>& fired) {
  if (playback.phase == MontagePhase::kNone) return;
  const std::vector<MontageAction>& actions = MontageOf(game, playback).actions;
  for (size_t i = 0; i < actions.size(); ++i) {
    if (actions[i].start <= StepOf(game, playback) &&
        IsBetween(int64_t{actions[i].start} * kPositionsPerStep, playback.entry, playback.position - 1))
      fired.push_back(
          {playback.key, playback.montage, playback.visit, static_cast<uint8_t>(i), playback.revision});
  }
}

uint64_t OpenActions(const GameDefinition& game, const Playback& playback, int overdue) {
  if (!playback.IsLive()) return 0;
  const MontageDefinition& montage = MontageOf(game, playback);
  const int32_t step = StepOf(game, playback);
  const int32_t due = montage.sections[playback.section].StepAt(playback.position + overdue * playback.rate);
  uint64_t open = 0;
  for (size_t i = 0; i < montage.actions.size(); ++i)
    open |= step >= montage.actions[i].start && due < montage.actions[i].end ? uint64_t{1} << i : 0;
  return open;
}

bool IsOpen(const GameDefinition& game, const Playback& playback, ActionKind kind, int overdue) {
  for (uint64_t open = OpenActions(game, playback, overdue); open != 0; open &= open - 1) {
    if (MontageOf(game, playback).actions[std::countr_zero(open)].kind == kind) return true;
  }
  return false;
}

Windows WindowsOf(const GameDefinition& game, const Playback& playback, int overdue) {
  Windows windows;
  for (uint64_t open = OpenActions(game, playback, overdue); open != 0; open &= open - 1) {
    const MontageAction& action = MontageOf(game, playback).actions[std::countr_zero(open)];
    windows.tags |= game.Expand(action.tags);
    for (const TagId tag : action.immune_to) windows.immune_to.set(IndexOf(tag));
  }
  return windows;
}

}  // namespace throng
