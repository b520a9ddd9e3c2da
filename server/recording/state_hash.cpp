#include "server/recording/state_hash.h"

#include <sodium.h>

#include <array>
#include <bit>

#include "common/overloaded.h"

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
uint64_t StateHash::Add(const GameDefinition& game, const Frame& frame, const FrameEvents& events) {
  bytes_.clear();
  Put(hash_, frame.number.value);
  for (size_t slot = 0; slot < frame.SlotCount(); ++slot) {
    const Occupant& occupant = frame.columns.occupants[slot];
    if (occupant.generation == 0) continue;
    const auto& [at, yaw, pitch] = frame.poses[slot];
    Put(frame.IdAt(slot).Packed(), occupant.type, occupant.group, at.x, at.y, at.z, yaw, pitch);
    if (frame.columns.words_changed[slot] != frame.number) continue;
    for (size_t word = 0; word < game.Type(occupant.type).layout.words.size(); ++word)
      Put(frame.columns.words[word][slot]);
  }
  for (const Notice& notice : events.notices) PutNotice(notice);

  constexpr std::array<unsigned char, crypto_shorthash_siphash24_KEYBYTES> kNoKey{};
  std::array<unsigned char, crypto_shorthash_siphash24_BYTES> digest{};
  crypto_shorthash_siphash24(digest.data(), reinterpret_cast<const unsigned char*>(bytes_.data()),
                             bytes_.size(), kNoKey.data());
  return hash_ = std::bit_cast<uint64_t>(digest);
}

void StateHash::PutNotice(const Notice& notice) {
  const Overloaded put_news{
      [this](const news::AbilitiesChanged& change) {
        Put(change.actor.Packed());
        PutState(change.state);
      },
      [this](const news::AbilityJudged& judged) { Put(judged.request, judged.verdict); },
      [this](const news::AbilityExecuted& executed) { Put(executed.actor.Packed(), executed.ability); },
      [](const auto& /*follows_from_those*/) {}};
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
                        [&](const AbilityNews& news) { std::visit(put_news, news); },
                        [](const auto& /*changes_nothing*/) {}},
             notice.body);
}

void StateHash::PutState(const AbilityState& state) {
  for (const Amount base : state.bases) Put(base);
  for (const ActiveEffect& active : state.effects) Put(active.effect, active.stacks, active.ends.value);
  for (const AbilityId granted : state.granted) Put(granted);
  for (const Cooldown& cooldown : state.cooldowns) Put(cooldown.ability, cooldown.ready.value);
  for (const std::optional<ItemId> item : state.items) Put(item.has_value(), item.value_or(ItemId{}));
  Put(state.equipped);
}

}  // namespace throng
