#include "server/cluster/world/state_differ.h"

#include <algorithm>
#include <iterator>

namespace throng {
namespace {

// An empty Frame has no columns.
template <class T>
const Column<T>& ColumnOf(const std::vector<Column<T>>& columns, size_t index) {
  static const Column<T> unwritten;
  return index < columns.size() ? columns[index] : unwritten;
}

template <class T>
BySlot<T> ChangesOf(const Column<T>& now, const Column<T>& before) {
  BySlot<T> changes;
  now.ForEachChangeSince(before, [&](Slot slot) { changes.emplace_back(slot, now[slot]); });
  return changes;
}

std::vector<PlayerId> Without(const SharedMembers& members, const SharedMembers& others) {
  if (!members || !others) return members ? *members : std::vector<PlayerId>();
  std::vector<PlayerId> rest;
  std::ranges::set_difference(*members, *others, std::back_inserter(rest));
  return rest;
}

}  // namespace

void AddValues(const GameTypes& game, const Frame& frame, const Frame* earlier, Slot slot, VisibleTo viewers,
               std::vector<ValueChange>& changes) {
  if (!frame.IdAt(slot)) return;
  const bool is_whole = earlier == nullptr || !earlier->Contains(frame.IdAt(slot));
  const FrameNumber known = is_whole ? Elements::kBeforeSpawn : earlier->number;
  const ActorType& type = game.Type(frame.columns.occupants[slot].type);
  for (size_t column = 0; column < type.layout.streamed.size(); ++column) {
    const PropertyDefinition& property = type.Property(type.layout.streamed[column]);
    const SharedElements& elements = frame.streamed[column][slot];
    if (property.visible_to == viewers && elements && elements->Changed() > known)
      changes.push_back(
          {slot, static_cast<uint16_t>(column), is_whole, PackEdit(property, elements->Since(known))});
  }
}

std::vector<Slot> SlotsWithChangedValues(const Frame& frame, const Frame& earlier) {
  std::vector<Slot> slots;
  const auto add = [&](Slot slot) { slots.push_back(slot); };
  frame.columns.occupants.ForEachChangeSince(earlier.columns.occupants, add);
  for (size_t column = 0; column < frame.streamed.size(); ++column)
    frame.streamed[column].ForEachChangeSince(ColumnOf(earlier.streamed, column), add);
  std::ranges::sort(slots);
  slots.erase(std::unique(slots.begin(), slots.end()), slots.end());
  return slots;
}

StateDelta StateDiffer::Advance(std::shared_ptr<const Frame> frame) {
  StateDelta delta = Compare(*frame, *last_, {poses_.Encode(frame->poses)});
  last_ = std::move(frame);
  return delta;
}

std::optional<StateDelta> StateDiffer::Keyframe() const {
  return last_ == empty_ ? std::nullopt : std::optional(Compare(*last_, *empty_, poses_.Keyframe()));
}

StateDelta StateDiffer::Compare(const Frame& frame, const Frame& earlier,
                                std::vector<std::string> poses) const {
  StateDelta delta{.number = frame.number,
                   .poses = std::move(poses),
                   .occupants = ChangesOf(frame.columns.occupants, earlier.columns.occupants),
                   .attachments = ChangesOf(frame.attachments, earlier.attachments),
                   .loaded_maps = frame.loaded_maps,
                   .ranking_changed = frame.index.changed};
  for (const FrameNumber touched : frame.touched) delta.touched.push_back(frame.number - touched);
  for (size_t column = 0; column < frame.columns.words.size(); ++column)
    delta.words.push_back(ChangesOf(frame.columns.words[column], ColumnOf(earlier.columns.words, column)));
  for (const Slot slot : SlotsWithChangedValues(frame, earlier))
    AddValues(game_, frame, &earlier, slot, VisibleTo::kEveryone, delta.values);
  for (const auto& [audience, members] : ChangesOf(frame.audiences, earlier.audiences)) {
    const SharedMembers& before = earlier.audiences[audience];
    delta.audiences.push_back({AudienceId{audience}, Without(members, before), Without(before, members)});
  }
  for (const auto& [slot, collider] : ChangesOf(frame.colliders, earlier.colliders))
    delta.colliders.emplace_back(slot, collider ? std::optional(*collider) : std::nullopt);
  if (frame.tunings != earlier.tunings) delta.tunings = *frame.tunings;
  if (frame.index.priorities != earlier.index.priorities)
    delta.priorities.emplace(frame.index.priorities.begin(), frame.index.priorities.end());
  return delta;
}

}  // namespace throng
