#include "server/cluster/edge/frame_mirror.h"

#include <algorithm>
#include <iterator>
#include <set>

namespace throng {
namespace {

bool Fits(const Layout& layout, size_t column, Word word) {
  return column >= layout.words.size() || BitWidth(word) <= layout.words[column].bits;
}

// The private one of two with the same place stays.
bool MergeNotices(EventShare& for_all, EventShare& for_edge) {
  std::map<uint32_t, Notice*> by_place;
  for (EventShare* share : {&for_all, &for_edge}) {
    if (share->places.size() != share->events.notices.size()) return false;
    for (size_t i = 0; i < share->places.size(); ++i) by_place[share->places[i]] = &share->events.notices[i];
  }
  std::vector<Notice> notices;
  notices.reserve(by_place.size());
  for (const auto& [place, notice] : by_place) notices.push_back(std::move(*notice));
  for_all.events.notices = std::move(notices);
  return true;
}

}  // namespace

FrameMirror::FrameMirror(const GameDefinition& game) : game_(game), indexer_(game) {
  for (const ActorType& type : game.types) {
    words_.resize(std::max(words_.size(), type.layout.words.size()));
    streamed_.resize(std::max(streamed_.size(), type.layout.streamed.size()));
  }
}

std::shared_ptr<const Frame> FrameMirror::Apply(const StateDelta& delta,
                                                std::span<const ValueChange> private_values) {
  if (delta.number <= std::exchange(number_, delta.number)) return nullptr;
  auto frame = std::make_shared<Frame>();
  const auto apply = [this](const ValueChange& change) { return ApplyValue(change); };
  if (!ApplyPoses(delta, *frame) || !ApplyActors(delta) || !std::ranges::all_of(delta.values, apply) ||
      !std::ranges::all_of(private_values, apply) || !ApplyRest(delta))
    return nullptr;

  frame->number = number_;
  frame->columns = {occupants_.Publish(), words_changed_.Publish()};
  for (LiveColumn<Word>& column : words_) frame->columns.words.push_back(column.Publish());
  for (LiveColumn<SharedElements>& column : streamed_) frame->streamed.push_back(column.Publish());
  frame->index = indexer_.Build(frame->poses, frame->columns.occupants);
  frame->index.priorities = priorities_;
  frame->index.changed = delta.ranking_changed;
  frame->attachments = attachments_.Publish();
  frame->audiences = audiences_.Publish();
  frame->colliders = colliders_.Publish();
  frame->loaded_maps = delta.loaded_maps;
  frame->tunings = tunings_;
  const auto is_alive = [&](const auto& entry) { return frame->Contains(entry.first); };
  return std::ranges::all_of(priorities_, is_alive) ? frame : nullptr;
}

bool FrameMirror::ApplyPoses(const StateDelta& delta, Frame& frame) {
  if (delta.poses.size() > 2 ||
      !std::ranges::all_of(delta.poses, [this](const std::string& step) { return poses_.Decode(step); }))
    return false;
  frame.poses = poses_.Poses();
  // Without a branch, so that it is vector code.
  uint32_t farthest = 0;
  for (const Pose& pose : frame.poses) {
    const auto from_corner = [](int32_t axis) { return static_cast<uint32_t>(axis) + kWorldExtent; };
    farthest = std::max(
        {farthest, from_corner(pose.position.x), from_corner(pose.position.y), from_corner(pose.position.z)});
  }
  for (const int64_t age : delta.touched)
    frame.touched.push_back(number_ - std::clamp<int64_t>(age, 0, number_.value));
  return farthest <= 2U * kWorldExtent &&
         frame.touched.size() == (frame.SlotCount() + kChunkSlots - 1) / kChunkSlots;
}

bool FrameMirror::IsValid(const Occupant& occupant) const {
  return IndexOf(occupant.type) < game_.types.size() && IndexOf(occupant.group) < game_.groups.size();
}

bool FrameMirror::ApplyActors(const StateDelta& delta) {
  for (const auto& [slot, occupant] : delta.occupants) {
    if (!Holds({slot}) || !IsValid(occupant)) return false;
    const Occupant before = std::exchange(occupants_.Edit(slot), occupant);
    if (before.generation == occupant.generation && before.type == occupant.type) continue;
    words_changed_.Edit(slot) = number_;
    for (LiveColumn<SharedElements>& column : streamed_) {
      if (column[slot]) column.Edit(slot).reset();
    }
  }
  if (delta.words.size() != words_.size()) return false;
  const auto fits = [this](Slot slot, size_t column) {
    return occupants_[slot].generation == 0 ||
           Fits(game_.Type(occupants_[slot].type).layout, column, words_[column][slot]);
  };
  for (size_t column = 0; column < words_.size(); ++column) {
    for (const auto& [slot, word] : delta.words[column]) {
      words_[column].Edit(slot) = word;
      words_changed_.Edit(slot) = number_;
      if (!fits(slot, column)) return false;
    }
    if (!std::ranges::all_of(delta.occupants, [&](const auto& entry) { return fits(entry.first, column); }))
      return false;
  }
  return true;
}

bool FrameMirror::ApplyValue(const ValueChange& change) {
  const Occupant& occupant = occupants_[change.slot];
  const ActorType& type = game_.Type(occupant.type);
  if (occupant.generation == 0 || change.column >= type.layout.streamed.size()) return false;
  const PropertyDefinition& property = type.Property(type.layout.streamed[change.column]);
  const std::optional<Edit> edit = UnpackEdit(property, change.edit);
  if (!edit) return false;
  SharedElements& elements = streamed_[change.column].Edit(change.slot);
  auto next = elements && !change.is_whole ? std::make_shared<Elements>(*elements)
                                           : std::make_shared<Elements>(property);
  next->Follow(property, *edit, number_);
  elements = std::move(next);
  return true;
}

bool FrameMirror::ApplyRest(const StateDelta& delta) {
  for (const auto& [slot, attachment] : delta.attachments) attachments_.Edit(slot) = attachment;
  for (const auto& [slot, collider] : delta.colliders)
    colliders_.Edit(slot) = collider ? std::make_shared<const Collider>(*collider) : nullptr;
  if (const Tunings* tunings = delta.tunings ? std::get_if<Tunings>(&*delta.tunings) : nullptr)
    tunings_ = std::make_shared<const Tunings>(*tunings);
  if (delta.priorities) priorities_ = {delta.priorities->begin(), delta.priorities->end()};
  for (const auto& [audience, joined, left] : delta.audiences) {
    if (!std::ranges::is_sorted(joined) || !std::ranges::is_sorted(left)) return false;
    SharedMembers& members = audiences_.Edit(IndexOf(audience));
    std::vector<PlayerId> stayed;
    if (members) std::ranges::set_difference(*members, left, std::back_inserter(stayed));
    std::vector<PlayerId> all;
    std::ranges::set_union(stayed, joined, std::back_inserter(all));
    members = all.empty() ? nullptr : std::make_shared<const std::vector<PlayerId>>(std::move(all));
  }
  return true;
}

bool FrameMirror::IsValid(const FrameEvents& events) const {
  const auto is_sound = [this](const event::Spawned& spawn) {
    if (!Holds(spawn.actor) || !IsValid(spawn.occupant) || !IsInWorld(spawn.pose.position)) return false;
    const Layout& layout = game_.Type(spawn.occupant.type).layout;
    size_t column = 0;
    return spawn.background_words.size() == layout.word_count.background &&
           std::ranges::all_of(spawn.background_words,
                               [&](Word word) { return Fits(layout, column++, word); });
  };
  std::set<SharedMembers> checked{nullptr};
  const auto is_addressed = [&](const Notice& notice) {
    const Recipients& to = notice.recipients;
    return to.foreground_of.slot < kMaxActors && IsInWorld(to.centre) &&
           (!checked.insert(to.members).second || std::ranges::is_sorted(*to.members));
  };
  return std::ranges::all_of(events.spawns, is_sound) && std::ranges::all_of(events.notices, is_addressed) &&
         std::ranges::all_of(events.destroys, [this](ActorId actor) { return Holds(actor); }) &&
         std::ranges::all_of(events.entries,
                             [](const event::Entered& entry) { return IsInWorld(entry.origin); }) &&
         std::ranges::all_of(events.orders,
                             [](const event::ViewOrdered& order) { return IsInWorld(order.change); });
}

std::optional<std::vector<FrameEvents>> FrameMirror::Merge(FrameNumber first, std::vector<EventShare> for_all,
                                                           std::vector<EventShare> for_edge) const {
  std::vector<FrameEvents> merged;
  auto own = for_edge.begin();
  for (EventShare& share : for_all) {
    FrameEvents& events = share.events;
    if (own != for_edge.end() && own->events.frame == events.frame) {
      if (!MergeNotices(share, *own)) return std::nullopt;
      events.entries = std::move(own->events.entries);
      events.orders = std::move(own->events.orders);
      events.possessions = std::move(own++->events.possessions);
    }
    if (events.frame != first + std::ssize(merged) || !IsValid(events)) return std::nullopt;
    merged.push_back(std::move(events));
  }
  if (own != for_edge.end() || merged.empty() || merged.back().frame != number_) return std::nullopt;
  return merged;
}

}  // namespace throng
