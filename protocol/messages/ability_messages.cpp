#include "protocol/messages/ability_messages.h"

#include "common/abilities/definitions.h"
#include "protocol/messages/flatbuffer_lists.h"

namespace throng {
namespace {

using flatbuffers::FlatBufferBuilder;
using flatbuffers::Offset;

constexpr uint16_t kNoItem = UINT16_MAX;

uint16_t Short(auto id) { return static_cast<uint16_t>(id); }
uint32_t Long(RunId run) { return static_cast<uint32_t>(run); }
bool IsTime(int64_t microseconds) {
  return microseconds >= 0 && Duration{microseconds} < DurationOfFrames(kMaxFrame.value);
}

Offset<wire::Target> PackTarget(FlatBufferBuilder& out, const TargetHandle& target) {
  if (!target.IsValid()) return 0;
  const auto actors = PackList(out, target.actors, [](ActorId actor) { return actor.Packed(); });
  const auto locations = PackList(out, target.locations, PackPoint);
  return wire::CreateTarget(out, actors, locations, PackList(out, target.directions, PackPoint));
}

std::optional<TargetHandle> UnpackTarget(const wire::Target* packed) {
  if (packed == nullptr) return TargetHandle{};
  TargetHandle target{UnpackList(packed->actors(), ActorId::Unpack),
                      UnpackList(packed->locations(), UnpackPoint),
                      UnpackList(packed->directions(), UnpackPoint)};
  if (target.LongestList() > kMaxTargets) return std::nullopt;
  return target;
}

auto PackParameters(FlatBufferBuilder& out, const Packed& parameters) {
  return parameters.empty() ? 0 : PackBytes(out, parameters);
}

}  // namespace

Offset<wire::AbilityRequest> PackMessage(FlatBufferBuilder& out, const AbilityRequest& m) {
  const auto target = PackTarget(out, m.target);
  return wire::CreateAbilityRequest(out, m.number, Short(m.ability), m.frame.value,
                                    static_cast<uint8_t>(m.kind), m.slot, m.sync_time.count(), target,
                                    PackParameters(out, m.parameters), m.predicted, m.step,
                                    static_cast<uint32_t>(m.play), m.possession);
}

std::optional<AbilityRequest> UnpackMessage(const wire::AbilityRequest& m) {
  std::optional<TargetHandle> target = UnpackTarget(m.target());
  const auto kind = static_cast<AbilityRequest::Kind>(m.kind());
  const std::string_view parameters = UnpackBytes(m.parameters());
  if (!target || kind > AbilityRequest::Kind::kSetNextSection || m.frame() < 0 ||
      m.frame() >= kMaxFrame.value || !IsTime(m.sync_time()) || parameters.size() > kMaxParameterBytes)
    return std::nullopt;
  return AbilityRequest{m.number(),
                        static_cast<AbilityId>(m.ability()),
                        {m.frame()},
                        kind,
                        m.slot(),
                        Duration{m.sync_time()},
                        std::move(*target),
                        Packed(parameters),
                        m.predicted(),
                        m.step(),
                        static_cast<PlayKey>(m.play()),
                        m.possession()};
}

Offset<wire::AbilityState> PackMessage(FlatBufferBuilder& out, const ability_message::AbilitiesChanged& m) {
  const AbilityState& state = m.state;
  const auto bases = PackList(out, state.bases, [](Amount base) { return base; });
  const auto effects = PackList(out, state.effects, [](const ActiveEffect& e) {
    return wire::ActiveEffect(e.ends.count(), e.next_period.count(), static_cast<int32_t>(e.cause.scale),
                              e.cause.source.Packed(), Long(e.cause.run), Short(e.effect), e.stacks,
                              static_cast<uint8_t>(e.cause.revision.value_or(Revision{})));
  });
  const auto granted = PackIds(out, state.granted);
  const auto cooldowns = PackList(out, state.cooldowns, [](const Cooldown& c) {
    return wire::Cooldown(c.ready.count(), Short(c.ability));
  });
  const auto items =
      PackList(out, state.items, [](std::optional<ItemId> item) { return item ? Short(*item) : kNoItem; });
  const auto holds = PackList(out, state.holds, [](const Hold& h) {
    return wire::Hold(Long(h.run), h.request, h.paid, Short(h.ability), static_cast<uint8_t>(h.revision));
  });
  return wire::CreateAbilityState(out, m.actor.Packed(), m.answered, state.tick.value, bases, effects,
                                  granted, cooldowns, state.all_ready.count(), items, state.equipped, holds);
}

ability_message::AbilitiesChanged UnpackMessage(const wire::AbilityState& m) {
  const auto effect = [](const wire::ActiveEffect& e) {
    return ActiveEffect{
        static_cast<EffectId>(e.effect()),
        e.stacks(),
        {ActorId::Unpack(e.source()), static_cast<RunId>(e.run()), e.scale(), Revision{e.revision()}},
        ExactTime{e.ends()},
        ExactTime{e.next_period()}};
  };
  const auto cooldown = [](const wire::Cooldown& c) {
    return Cooldown{static_cast<AbilityId>(c.ability()), ExactTime{c.ready()}};
  };
  const auto hold = [](const wire::Hold& h) {
    return Hold{static_cast<AbilityId>(h.ability()), static_cast<RunId>(h.run()), h.request(), h.paid(),
                Revision{h.revision()}};
  };
  const auto item = [](uint16_t id) {
    return id == kNoItem ? std::nullopt : std::optional(static_cast<ItemId>(id));
  };
  return {ActorId::Unpack(m.actor()),
          m.answered(),
          {.tick = {m.tick()},
           .bases = UnpackList(m.bases(), [](Amount base) { return base; }),
           .effects = UnpackList(m.effects(), effect),
           .granted = UnpackIds<AbilityId>(m.granted()),
           .cooldowns = UnpackList(m.cooldowns(), cooldown),
           .all_ready = ExactTime{m.all_ready()},
           .items = UnpackList(m.items(), item),
           .equipped = m.equipped(),
           .holds = UnpackList(m.holds(), hold)}};
}

Offset<wire::AbilityVerdict> PackMessage(FlatBufferBuilder& out, const ability_message::AbilityJudged& m) {
  return wire::CreateAbilityVerdict(out, m.request, Short(m.ability), static_cast<uint8_t>(m.verdict),
                                    Long(m.run), m.sync_time.count());
}

std::optional<ability_message::AbilityJudged> UnpackMessage(const wire::AbilityVerdict& m) {
  if (!IsTime(m.sync_time())) return std::nullopt;
  return ability_message::AbilityJudged{m.request(), static_cast<AbilityId>(m.ability()),
                                        static_cast<Verdict>(m.verdict()), static_cast<RunId>(m.run()),
                                        Duration{m.sync_time()}};
}

Offset<wire::AbilityExecution> PackMessage(FlatBufferBuilder& out,
                                           const ability_message::AbilityExecuted& m) {
  const auto target = PackTarget(out, m.target);
  return wire::CreateAbilityExecution(out, m.actor.Packed(), Short(m.ability), Long(m.run),
                                      m.sync_time.count(), target, PackParameters(out, m.parameters));
}

std::optional<ability_message::AbilityExecuted> UnpackMessage(const wire::AbilityExecution& m) {
  std::optional<TargetHandle> target = UnpackTarget(m.target());
  if (!target || !IsTime(m.sync_time())) return std::nullopt;
  return ability_message::AbilityExecuted{ActorId::Unpack(m.actor()),  static_cast<AbilityId>(m.ability()),
                                          static_cast<RunId>(m.run()), Duration{m.sync_time()},
                                          std::move(*target),          Packed(UnpackBytes(m.parameters()))};
}

Offset<wire::AbilitySignal> PackMessage(FlatBufferBuilder& out, const ability_message::AbilitySignalled& m) {
  return wire::CreateAbilitySignal(out, m.actor.Packed(), Long(m.run), out.CreateString(m.name));
}

ability_message::AbilitySignalled UnpackMessage(const wire::AbilitySignal& m) {
  return {ActorId::Unpack(m.actor()), static_cast<RunId>(m.run()), flatbuffers::GetString(m.name())};
}

Offset<wire::Cue> PackMessage(FlatBufferBuilder& out, const ability_message::CueFired& m) {
  return wire::CreateCue(out, m.actor.Packed(), Short(m.effect), m.source.Packed(), m.request);
}

ability_message::CueFired UnpackMessage(const wire::Cue& m) {
  return {ActorId::Unpack(m.actor()), static_cast<EffectId>(m.effect()), ActorId::Unpack(m.source()),
          m.request()};
}

}  // namespace throng
