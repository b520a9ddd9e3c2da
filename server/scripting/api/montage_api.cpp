// An actor's methods for its montage.
#include "server/scripting/api/montage_api.h"

#include "server/scripting/context.h"
#include "server/scripting/values/values.h"

namespace throng {
namespace {

constexpr int64_t kMontageCost = 100;
constexpr double kMaxTimelineSeconds = 1.0 * kMaxMontageSteps / kFramesPerSecond;

Montages& MontagesOf(lua_State* lua) { return SimulationOf(lua).GetAbilities().GetMontages(); }
Playback PlaybackOfSelf(lua_State* lua) { return MontagesOf(lua).Of(CheckActor(lua, 1)); }

int GiveOrder(lua_State* lua, const MontageOrder& order) {
  Sandbox::Charge(lua, kMontageCost);
  return GiveFlag(lua, MontagesOf(lua).Order(CheckActor(lua, 1), order));
}

SectionIndex CheckSection(lua_State* lua, int index, const MontageDefinition& montage) {
  const std::optional<SectionIndex> section = montage.FindSection(CheckText(lua, index));
  if (!section) Fail(lua, montage.name + " has no section " + Quote(TextAt(lua, index)));
  return *section;
}

int PlayMontage(lua_State* lua) {
  const MontagePlay play =
      CheckMontagePlay(lua, Options(lua, 3, {"Rate", "StartSection", "StartTime", "RootMotionScale"}));
  GiveOrder(lua, order::Play{MontagesOf(lua).NewKey(), play});
  return 0;
}

int StopMontage(lua_State* lua) {
  order::Stop stop{PlaybackOfSelf(lua).key};
  if (!lua_isnoneornil(lua, 2))
    stop.blend = StepsOf(CheckNumber(lua, 2, "the blend time", 0, 1.0 * kMaxBlendSteps / kFramesPerSecond));
  return GiveOrder(lua, stop);
}

template <bool Now>
int Branch(lua_State* lua) {
  const Playback playback = PlaybackOfSelf(lua);
  if (!playback.IsLive()) return GiveFlag(lua, false);
  const bool ends = !Now && lua_isnoneornil(lua, 2);
  return GiveOrder(
      lua,
      order::Branch{playback.key,
                    ends ? kNoSection : CheckSection(lua, 2, MontageOf(WorldOf(lua).Game(), playback)), Now});
}

int RewindMontage(lua_State* lua) {
  const int32_t position =
      StepsOf(CheckNumber(lua, 2, "the time", 0, kMaxTimelineSeconds)) * kPositionsPerStep;
  return GiveOrder(lua, order::Rewind{PlaybackOfSelf(lua).key, position});
}

int GetMontage(lua_State* lua) {
  const Playback playback = PlaybackOfSelf(lua);
  if (!playback.IsLive()) return 0;
  const MontageDefinition& montage = MontageOf(WorldOf(lua).Game(), playback);
  PushText(lua, montage.name);
  PushText(lua, montage.sections[playback.section].name);
  return 2 + GiveNumber(lua, SecondsAt(playback.position));
}

}  // namespace

MontagePlay CheckMontagePlay(lua_State* lua, const Options& options) {
  const GameDefinition& game = WorldOf(lua).Game();
  MontagePlay play{CheckNamed<MontageId>(lua, game.montages, "montage")};
  if (options.Push("Rate"))
    play.rate = ToScale(CheckNumber(lua, -1, "Rate", FromScale(kMinRate), FromScale(kMaxScale)));
  if (options.Push("StartSection"))
    play.start_section = CheckSection(lua, lua_gettop(lua), game.Montage(play.montage));
  if (options.Push("StartTime"))
    play.start_step = StepsOf(CheckNumber(lua, -1, "StartTime", 0, kMaxTimelineSeconds));
  if (options.Push("RootMotionScale"))
    play.root_motion_scale = ToScale(CheckNumber(lua, -1, "RootMotionScale", 0, FromScale(kMaxScale)));
  if (options.Push("StopWhenAbilityEnds")) {
    if (!lua_isboolean(lua, -1)) Fail(lua, "StopWhenAbilityEnds must be true or false");
    play.stop_when_ability_ends = lua_toboolean(lua, -1) != 0;
  }
  OrFail(lua, CheckPlay(play, game));
  return play;
}

void OpenMontageApi(lua_State* lua) {
  ExtendClass(lua, Part::kClass,
              {{"PlayMontage", PlayMontage},
               {"StopMontage", StopMontage},
               {"JumpToSection", Branch<true>},
               {"SetNextSection", Branch<false>},
               {"RewindMontage", RewindMontage},
               {"GetMontage", GetMontage}});
}

}  // namespace throng
