#include "protocol/messages/body_messages.h"

#include "protocol/messages/flatbuffer_lists.h"

namespace throng {

namespace {

constexpr uint8_t kTimed = 128;

flatbuffers::Offset<wire::MovementEffects> PackEffects(flatbuffers::FlatBufferBuilder& out,
                                                       const Body& body) {
  if (!body.effects) return 0;
  std::vector<wire::LinkedAttribute> attributes;
  attributes.reserve(body.effects->attributes.size());
  for (const auto [base, ceiling] : body.effects->attributes) attributes.emplace_back(base, ceiling);
  const auto packed_attributes = out.CreateVectorOfStructs(attributes);
  const auto list = PackList(out, body.effects->list, [](const MovementEffect& e) {
    return wire::MovementEffect(static_cast<int32_t>(e.scale), e.last_step.value_or(0),
                                static_cast<uint32_t>(e.run), static_cast<uint16_t>(e.effect), e.stacks,
                                static_cast<uint8_t>(IndexOf(e.until) | (e.last_step ? kTimed : 0U)));
  });
  const bool is_tuned = std::ranges::any_of(body.effects->list,
                                            [](const MovementEffect& e) { return e.revision != Revision{}; });
  const auto revisions =
      is_tuned ? PackList(out, body.effects->list,
                          [](const MovementEffect& e) { return static_cast<uint8_t>(e.revision); })
               : 0;
  return wire::CreateMovementEffects(out, packed_attributes, list, body.steps, body.height, body.is_rooted,
                                     revisions);
}

// They have yet to be evaluated.
void UnpackEffects(const wire::MovementEffects& m, Body& body) {
  MovementEffects effects{.list = UnpackList(m.list(), [](const wire::MovementEffect& e) {
                            return MovementEffect{
                                static_cast<EffectId>(e.effect()),
                                e.stacks(),
                                static_cast<MovementEffect::Until>(e.until() % kTimed),
                                e.scale(),
                                e.until() >= kTimed ? std::optional(e.last_step()) : std::nullopt,
                                static_cast<PlayKey>(e.run())};
                          })};
  for (flatbuffers::uoffset_t i = 0; i < std::min<size_t>(m.attributes()->size(), effects.attributes.size());
       ++i)
    effects.attributes[i] = {m.attributes()->Get(i)->base(), m.attributes()->Get(i)->ceiling()};
  for (flatbuffers::uoffset_t i = 0;
       i < std::min(flatbuffers::VectorLength(m.revisions()), effects.list.size()); ++i)
    effects.list[i].revision = Revision{m.revisions()->Get(i)};
  body.steps = m.steps();
  body.height = m.height();
  body.is_rooted = m.is_rooted();
  body.effects = std::make_shared<const MovementEffects>(std::move(effects));
}

}  // namespace

flatbuffers::Offset<wire::Correction> PackMessage(flatbuffers::FlatBufferBuilder& out, const Correction& m) {
  const Playback& p = m.body.playback;
  const auto playback =
      wire::CreatePlayback(out, static_cast<uint32_t>(p.key), static_cast<uint16_t>(p.montage),
                           static_cast<uint8_t>(p.phase), p.play, p.visit, p.seeks, p.section, p.next_section,
                           p.position, p.entry, p.held, p.rate, p.root_motion_scale, p.blend, p.released,
                           p.heading, Renumber<uint16_t>(p.attack), static_cast<uint8_t>(p.revision));
  const auto effects = PackEffects(out, m.body);
  const Motion& motion = m.body.motion;
  const wire::Point position = PackPoint(motion.pose.position);
  const wire::Point velocity = PackPoint(motion.velocity);
  return wire::CreateCorrection(out, m.serial, m.step, m.answered, &position, motion.pose.yaw,
                                motion.pose.pitch, &velocity, motion.grounded, playback, m.body.loaded_maps,
                                m.body.placement, m.body.carried, m.teleports, m.turned_to, m.possession,
                                m.body.is_attached, effects, m.body.clock,
                                static_cast<uint8_t>(m.body.revision),
                                static_cast<uint8_t>(m.body.next_revision), m.body.steps_to_next);
}

Correction UnpackMessage(const wire::Correction& m) {
  const wire::Playback& p = *m.playback();
  const Playback playback{static_cast<PlayKey>(p.key()),
                          static_cast<MontageId>(p.montage()),
                          static_cast<MontagePhase>(p.phase()),
                          p.play(),
                          p.visit(),
                          p.seeks(),
                          p.section(),
                          p.next_section(),
                          p.position(),
                          p.entry(),
                          p.held(),
                          p.rate(),
                          p.root_motion_scale(),
                          p.blend(),
                          p.released(),
                          p.heading(),
                          Renumber<AttackId>(p.attack()),
                          Revision{p.revision()}};
  const Motion motion{
      {UnpackPoint(*m.position()), m.yaw(), m.pitch()}, UnpackPoint(*m.velocity()), m.grounded()};
  Body body{motion, playback, m.loaded_maps(), m.placement(), m.carried()};
  body.is_attached = m.is_attached();
  body.clock = m.clock();
  body.revision = Revision{m.revision()};
  body.next_revision = Revision{m.next_revision()};
  body.steps_to_next = m.steps_to_next();
  if (m.effects() != nullptr) UnpackEffects(*m.effects(), body);
  return {m.serial(), m.step(), m.answered(), std::move(body), m.teleports(), m.turned_to(), m.possession()};
}

}  // namespace throng
