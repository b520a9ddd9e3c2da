// Where an actor is in its montage. It is a plain value that outlasts the montage's end, so rewinding to any
// earlier point is a copy, and the same orders and steps give the same value on every machine.
#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "common/abilities/tags.h"
#include "common/base/result.h"
#include "common/base/time.h"
#include "common/montages/phase.h"
#include "common/montages/play_options.h"
#include "common/movement/pose.h"

namespace throng {

struct GameDefinition;
struct MontageDefinition;

constexpr double SecondsAt(int32_t position) { return 1.0 * position / kPositionsPerStep / kFramesPerSecond; }

struct Playback {
  PlayKey key{};
  MontageId montage{};
  MontagePhase phase = MontagePhase::kNone;
  uint8_t play = 0;   // counts the actor's plays, and wraps
  uint8_t visit = 0;  // counts each entry into a section, and wraps
  uint8_t seeks = 0;  // counts those that were no link, and wraps
  SectionIndex section = 0;
  SectionIndex next_section = kNoSection;
  int32_t position = 0;
  int32_t entry = 0;  // where this visit began
  int32_t held = 0;   // how far it has played in sections that wait for the release
  Scale rate = kScaleOfOne;
  Scale root_motion_scale = kScaleOfOne;
  uint8_t blend = 0;  // the steps of the blend that began last
  bool released = false;
  std::optional<Angle> heading;  // of its root motion; the first step sets it, if nothing else has
  std::optional<AttackId> attack;
  Revision revision{};  // of its montage and its attack

  bool IsLive() const { return phase == MontagePhase::kPlaying || phase == MontagePhase::kBlendingOut; }
  bool operator==(const Playback&) const = default;
};

// The step of the timeline that a playback is in. It has a montage.
int32_t StepOf(const GameDefinition& game, const Playback& playback);

const MontageDefinition& MontageOf(const GameDefinition& game, const Playback& playback);

bool IsValid(const Playback& playback, const GameDefinition& game);
Result<> CheckPlay(const MontagePlay& play, const GameDefinition& game, std::optional<Revision> by = {});

// One whose revision the game does not know stops, at the start of the montage as it is now.
void StopIfForgotten(const GameDefinition& game, Playback& playback);

// All but the first do nothing to another play than the one of their key.
namespace order {

struct Play {
  PlayKey key{};
  MontagePlay play;
  std::optional<Angle> heading;
  std::optional<AttackId> attack;
};
struct Stop {
  PlayKey key{};
  std::optional<uint8_t> blend;  // or the montage's own
};
struct Release {
  PlayKey key{};
};
// Goes to a section now, or after the present one. An owner is held to the present one's branches.
struct Branch {
  PlayKey key{};
  SectionIndex section = kNoSection;
  bool now = false;
  bool by_owner = false;
};
// It brings a montage that has ended back to life.
struct Rewind {
  PlayKey key{};
  int32_t position = 0;
};

}  // namespace order

using MontageOrder = std::variant<order::Play, order::Stop, order::Release, order::Branch, order::Rewind>;

// Returns false, and changes nothing, if the order is not for this play or not allowed now. A new play goes
// by that revision.
bool Apply(const GameDefinition& game, const MontageOrder& order, Playback& playback, Revision by = {});

// One firing of an action. No two of the last 256 visits of a play are equal.
struct Firing {
  PlayKey key{};
  MontageId montage{};
  uint8_t visit = 0;
  uint8_t action = 0;
  Revision revision{};

  bool operator==(const Firing&) const = default;
};

struct AdvanceResult {
  Vec3 shift;            // by root motion, in the world
  bool strikes = false;  // a hit window was open on some of the way
};

// Plays on by this many positions, through links and loops, and adds the actions that fire to `fired`.
AdvanceResult Advance(const GameDefinition& game, int64_t distance, Playback& playback,
                      std::vector<Firing>& fired);

// Those that the present visit has fired.
void ListFired(const GameDefinition& game, const Playback& playback, std::vector<Firing>& fired);

// A bit for each action that is open. If the playback is some steps `overdue`, those that would have closed
// by now within its section do not count.
uint64_t OpenActions(const GameDefinition& game, const Playback& playback, int overdue = 0);
bool IsOpen(const GameDefinition& game, const Playback& playback, ActionKind kind, int overdue = 0);
Windows WindowsOf(const GameDefinition& game, const Playback& playback, int overdue = 0);

}  // namespace throng
