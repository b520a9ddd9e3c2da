#include "server/recording/state_hash.h"

#include <sodium.h>

#include <array>
#include <bit>

#include "common/base/overloaded.h"

namespace throng {

template <class... Numbers>
void StateHash::Put(Numbers... numbers) {
  static_assert((std::is_scalar_v<Numbers> && ...), "a struct may have padding");
  (bytes_.append(reinterpret_cast<const char*>(&numbers), sizeof numbers), ...);
}

void StateHash::PutText(const std::string& text) {
  Put(static_cast<uint32_t>(text.size()));
  bytes_ += text;
}

// Words count on the frames on which they change, and streamed properties through their edits.
uint64_t StateHash::Add(const GameTypes& game, const Frame& frame, const FrameEvents& events) {
  bytes_.clear();
  Put(hash_, frame.number.value);
  for (size_t slot = 0; slot < frame.SlotCount(); ++slot) {
    const Occupant& occupant = frame.columns.occupants[slot];
    if (occupant.generation == 0) continue;
    const auto& [at, yaw, pitch] = frame.poses[slot];
    Put(frame.IdAt(slot).Packed(), occupant.type, occupant.group, at.x, at.y, at.z, yaw, pitch);
    if (occupant.owner) PutClient(occupant.owner);
    if (occupant.audience != kNoAudience) Put(occupant.audience);
    if (frame.columns.words_changed[slot] != frame.number) continue;
    for (size_t word = 0; word < game.Type(occupant.type).layout.words.size(); ++word)
      Put(frame.columns.words[word][slot]);
  }
  for (const auto& [actor, priority] : frame.index.priorities) Put(actor.Packed(), priority);
  for (const event::Entered& entry : events.entries) Put(entry.resumes);
  for (const auto& [player, farewell] : events.dismissals) {
    PutClient(player);
    Put(farewell.reason);
    PutText(farewell.text);
  }
  for (const event::ViewOrdered& order : events.orders) PutOrder(order);
  for (const Notice& notice : events.notices) PutNotice(notice);

  constexpr std::array<unsigned char, crypto_shorthash_siphash24_KEYBYTES> kNoKey{};
  std::array<unsigned char, crypto_shorthash_siphash24_BYTES> digest{};
  crypto_shorthash_siphash24(digest.data(), reinterpret_cast<const unsigned char*>(bytes_.data()),
                             bytes_.size(), kNoKey.data());
  return hash_ = std::bit_cast<uint64_t>(digest);
}

void StateHash::PutClient(PlayerId client) {
  Put(client.first.shard, client.first.index, client.first.generation);
}
void StateHash::PutPoint(Vec3 point) { Put(point.x, point.y, point.z); }

void StateHash::PutOrder(const event::ViewOrdered& order) {
  PutClient(order.player);
  Put(static_cast<uint8_t>(order.change.index()));
  const Overloaded put_origin{[this](ActorId actor) { Put(actor.Packed()); },
                              [this](Vec3 point) { PutPoint(point); }};
  std::visit(Overloaded{[this](const relevancy::SetCaps& set) {
                          const Caps caps = set.caps.value_or(Caps{});
                          Put(set.group, set.caps.has_value(), caps.foreground, caps.midground);
                        },
                        [this](const relevancy::SetPriority& set) {
                          Put(set.actor.Packed(), set.priority.has_value(), set.priority.value_or(0));
                        },
                        [&](const auto& change) { std::visit(put_origin, change.origin); }},
             order.change);
}

// Corrections and pacing follow from the poses and the moves.
void StateHash::PutNotice(const Notice& notice) {
  PutClient(notice.recipients.player);
  Put(notice.recipients.foreground_of.Packed(), notice.recipients.reach);
  if (const SharedMembers& members = notice.recipients.members) {
    for (const PlayerId member : *members) PutClient(member);
  }
  std::visit(Overloaded{[this](const event::Edited& edited) {
                          for (const PackedEdit& edit : edited.edits) {
                            Put(edit.actor.Packed(), edit.property);
                            PutText(edit.bytes);
                          }
                        },
                        [this](const RpcCall& call) {
                          Put(call.actor.Packed(), call.rpc);
                          PutText(call.arguments);
                        },
                        [this](const event::CallRefused& refusal) {
                          Put(refusal.actor.Packed(), refusal.rpc, refusal.reason);
                        },
                        [this](const Possession& possession) { Put(possession.pawn.Packed()); },
                        [this](const Attached& attached) {
                          Put(attached.actor.Packed(), attached.attachment.parent.Packed());
                          PutPoint(attached.attachment.offset);
                        },
                        [this](const Collider& collider) {
                          Put(collider.actor.Packed(), collider.is_on, collider.loops, collider.start);
                          for (const Waypoint& waypoint : collider.path) PutPoint(waypoint.pose.position);
                        },
                        [this](const AbilityMessage& news) { PutNews(news); },
                        [](const auto& /*correction_or_pacing*/) {}},
             notice.body);
}

void StateHash::PutNews(const AbilityMessage& news) {
  std::visit(Overloaded{[this](const ability_message::AbilitiesChanged& change) {
                          Put(change.actor.Packed());
                          PutState(change.state);
                        },
                        [this](const ability_message::AbilityJudged& judged) {
                          Put(judged.request, judged.verdict);
                        },
                        [this](const ability_message::AbilityExecuted& executed) {
                          Put(executed.actor.Packed(), executed.ability, int64_t{executed.sync_time.count()});
                          for (const ActorId actor : executed.target.actors) Put(actor.Packed());
                          for (const Vec3 point : executed.target.locations) PutPoint(point);
                          for (const Vec3 way : executed.target.directions) PutPoint(way);
                          PutText(executed.parameters);
                        },
                        [this](const ability_message::AbilityEnded& ended) {
                          Put(ended.actor.Packed(), ended.run, ended.ending);
                        },
                        [this](const ability_message::AbilitySignalled& signal) {
                          Put(signal.actor.Packed(), signal.run);
                          PutText(signal.name);
                        },
                        [this](const ability_message::CueFired& cue) {
                          Put(cue.actor.Packed(), cue.effect, cue.source.Packed());
                        }},
             news);
}

void StateHash::PutState(const AbilityState& state) {
  for (const Amount base : state.bases) Put(base);
  for (const ActiveEffect& active : state.effects)
    Put(active.effect, active.stacks, TickAtOrAfter(active.ends).value);
  for (const AbilityId granted : state.granted) Put(granted);
  for (const Cooldown& cooldown : state.cooldowns) Put(cooldown.ability, TickAtOrAfter(cooldown.ready).value);
  for (const std::optional<ItemId> item : state.items) Put(item.has_value(), item.value_or(ItemId{}));
  Put(state.equipped);
}

}  // namespace throng
