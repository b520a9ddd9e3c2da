#include "protocol/messages/body_messages.h"

#include "protocol/messages/flatbuffer_lists.h"

namespace throng {

flatbuffers::Offset<wire::Correction> PackMessage(flatbuffers::FlatBufferBuilder& out, const Correction& m) {
  const Playback& p = m.body.playback;
  const auto playback = wire::CreatePlayback(
      out, static_cast<uint32_t>(p.key), static_cast<uint16_t>(p.montage), static_cast<uint8_t>(p.phase),
      p.play, p.visit, p.seeks, p.section, p.next_section, p.position, p.entry, p.held, p.rate,
      p.root_motion_scale, p.blend, p.released, p.heading, Renumber<uint16_t>(p.attack));
  const Motion& motion = m.body.motion;
  const wire::Point position = PackPoint(motion.pose.position);
  const wire::Point velocity = PackPoint(motion.velocity);
  return wire::CreateCorrection(out, m.serial, m.step, m.answered, &position, motion.pose.yaw,
                                motion.pose.pitch, &velocity, motion.grounded, playback, m.body.loaded_maps,
                                m.body.placement, m.body.carried, m.teleports, m.turned_to, m.possession);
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
                          Renumber<AttackId>(p.attack())};
  const Motion motion{
      {UnpackPoint(*m.position()), m.yaw(), m.pitch()}, UnpackPoint(*m.velocity()), m.grounded()};
  return {m.serial(),    m.step(),
          m.answered(),  {motion, playback, m.loaded_maps(), m.placement(), m.carried()},
          m.teleports(), m.turned_to(),
          m.possession()};
}

}  // namespace throng
