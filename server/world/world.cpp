#include "server/world/world.h"

#include <algorithm>
#include <cassert>
#include <utility>

#include "common/game/game_definition.h"
#include "common/values/scalar.h"

namespace throng {

World::World(const GameDefinition& game, WorldOrigin origin)
    : game_(game),
      types_(game),
      slots_(origin.generation),
      properties_(game),
      events_{.frame = origin.frame},
      indexer_(game) {}

std::optional<ActorId> World::Spawn(TypeId type, const Pose& pose, PlayerId owner) {
  const std::optional<ActorId> actor = slots_.Take(Now());
  if (!actor) return std::nullopt;
  const Slot slot = actor->slot;
  if (slot >= poses_.size()) poses_.resize(slot + 1U);
  spawned_on_.resize(poses_.size());
  spawned_on_[slot] = Now();
  touched_.resize((poses_.size() + kChunkSlots - 1) / kChunkSlots);
  Touch(slot);
  occupants_.Edit(slot) = {actor->generation, type, owner, game_.Type(type).group};
  SetPose(*actor, pose);
  locator_.Add(slot, type);
  properties_.Open(slot, type, Now());

  ++actor_count_;
  if (owner) owned_.emplace(owner, *actor);
  events_.spawns.push_back({*actor});
  return actor;
}

void World::Destroy(ActorId actor) {
  assert(Contains(actor));
  if (SpawnedOn(actor) == Now())
    Describe(
        *std::ranges::find(events_.spawns.rbegin(), events_.spawns.rend(), actor, &event::Spawned::actor));
  if (const PlayerId owner = OwnerOf(actor)) {
    const auto [first, end] = owned_.equal_range(owner);
    owned_.erase(std::find_if(first, end, [&](const auto& entry) { return entry.second == actor; }));
  }
  for (const ActorId child : ChildrenOf(actor)) std::ignore = Attach(child, {});
  if (ParentOf(actor)) attachments_.Set(actor, {});
  audiences_.Release(AudienceOf(actor));
  colliders_.Remove(actor);
  if (published_colliders_[actor.slot]) published_colliders_.Edit(actor.slot) = nullptr;
  properties_.Close(actor, Now());
  priorities_.erase(actor);
  smoother_.Forget(actor.slot);
  occupants_.Edit(actor.slot) = {};
  Touch(actor.slot);
  locator_.Remove(actor.slot);
  --actor_count_;
  slots_.Release(actor, Now());
  events_.destroys.push_back(actor);
}

std::vector<ActorId> World::Actors() const {
  std::vector<ActorId> actors;
  for (size_t slot = 0; slot < poses_.size(); ++slot) {
    if (const ActorId actor = IdAt(slot)) actors.push_back(actor);
  }
  return actors;
}

std::vector<ActorId> World::OwnedBy(PlayerId owner) const {
  std::vector<ActorId> actors;
  for (auto [entry, end] = owned_.equal_range(owner); entry != end; ++entry) actors.push_back(entry->second);
  return actors;
}

void World::SetPose(ActorId actor, const Pose& pose) {
  assert(Contains(actor));
  const auto& [x, y, z] = pose.position;
  if (!IsInWorld(pose.position)) [[unlikely]]
    return SetPose(actor, {{ClampToWorld(x), ClampToWorld(y), ClampToWorld(z)}, pose.yaw, pose.pitch});
  attachments_.Involves(actor.slot) ? PlaceWithChildren(actor, pose) : Place(actor.slot, pose);
}

inline void World::Place(Slot slot, const Pose& pose) {
  if (std::exchange(poses_[slot], pose) == pose) return;
  Touch(slot);
  locator_.NoteMove(slot);
}

void World::PlaceWithChildren(ActorId actor, const Pose& pose) {
  const Attachment& attachment = attachments_.Of(actor.slot);
  Place(actor.slot, attachment.parent ? attachment.Place(PoseOf(attachment.parent), pose) : pose);
  for (const ActorId child : attachments_.ChildrenOf(actor.slot)) PlaceWithChildren(child, PoseOf(child));
}

Pose World::PublishedPoseOf(ActorId actor) const {
  const ActorId parent = ParentOf(actor);
  return parent ? attachments_.Of(actor.slot).Place(PublishedPoseOf(parent), PoseOf(actor))
                : smoother_.Smoothed(actor.slot, PoseOf(actor), Now());
}

Result<> World::Attach(ActorId actor, const Attachment& attachment) {
  if (attachment == attachments_.Of(actor.slot)) return {};
  if (Result<> possible = attachments_.Check(actor, attachment.parent); !possible) return possible;
  attachments_.Set(actor, attachment);
  smoother_.Snap(actor.slot);
  SetPose(actor, PoseOf(actor));
  Notify({{.reach = Level::kBackground}, Attached{actor, attachment}});
  return {};
}

std::vector<ActorId> World::ChildrenOf(ActorId actor) const {
  if (!attachments_.Involves(actor.slot)) return {};
  const std::span<const ActorId> children = attachments_.ChildrenOf(actor.slot);
  return {children.begin(), children.end()};
}

Terrain World::GetTerrain() const {
  return game_.TerrainOf(loaded_maps_, &colliders_, static_cast<ColliderClock>(Now().value));
}

void World::SetCollider(const Collider& collider) {
  colliders_.Set(collider, game_.collider_geometries[collider.geometry]);
  changed_colliders_.insert(collider.actor);
}

void World::PublishColliders() {
  for (const ActorId actor : std::exchange(changed_colliders_, {})) {
    const Colliders::Entry* entry = colliders_.Find(actor);
    if (entry == nullptr) continue;
    published_colliders_.Edit(actor.slot) = std::make_shared<const Collider>(entry->collider);
    Notify({{.reach = Level::kBackground}, entry->collider});
  }
}

Result<> World::SetAudience(ActorId actor, const std::string& name) {
  const Result<AudienceId> audience = name.empty() ? kNoAudience : audiences_.Hold(name);
  if (!audience) return audience.GetError();
  audiences_.Release(std::exchange(occupants_.Edit(actor.slot).audience, *audience));
  return {};
}

// Clients draw no way to where an actor appears on this frame.
void World::MoveSmoothly(ActorId actor, const Pose& pose) {
  const Pose from = PoseOf(actor);
  SetPose(actor, pose);
  if (SpawnedOn(actor) != Now() && !teleported_.contains(actor) && !ParentOf(actor))
    smoother_.NoteMove(actor.slot, from, PoseOf(actor), Now());
}

void World::Teleport(ActorId actor, const Pose& pose) {
  SetPose(actor, pose);
  smoother_.Snap(actor.slot);
  for (const ActorId child : ChildrenOf(actor)) Teleport(child, PoseOf(child));
  if (!teleported_.insert(actor).second) return;
  const Word count = properties_.WordAt(actor.slot, Layout::kTeleportWord) + 1;
  SetWord(actor, Layout::kTeleportWord, count % (1U << Layout::kTeleportBits));
}

Value World::Read(ActorId actor, PropertyId property) const {
  const PropertyDefinition& definition = TypeOf(actor).Property(property);
  if (!definition.IsArray()) return Load(definition, ReadElement(actor, property, 0));
  return LoadElements(definition, properties_.ElementsOf(actor.slot, TypeIdOf(actor), definition));
}

void World::Write(ActorId actor, PropertyId property, const Edit& edit) {
  assert(Contains(actor));
  const PropertyDefinition& definition = TypeOf(actor).Property(property);
  if (definition.IsStreamed())
    return properties_.Apply(actor, occupants_[actor.slot], definition, edit, Now());
  ScalarWords words{};
  ToWords(definition, edit.elements.at(0), words);
  for (size_t i = 0; i < definition.WordCount(); ++i) SetWord(actor, definition.column + i, words[i]);
}

void World::SetWord(ActorId actor, size_t column, Word word) {
  if (properties_.WordAt(actor.slot, column) == word) return;
  properties_.SetWord(actor.slot, column, word, Now());
  if (column < TypeOf(actor).layout.word_count.background) Touch(actor.slot);
}

size_t World::LengthOf(ActorId actor, PropertyId property) const {
  const PropertyDefinition& definition = TypeOf(actor).Property(property);
  return definition.IsArray() ? properties_.ElementsOf(actor.slot, TypeIdOf(actor), definition).size() : 1;
}

Packed World::ReadElement(ActorId actor, PropertyId property, size_t index) const {
  assert(Contains(actor) && index < LengthOf(actor, property));
  const PropertyDefinition& definition = TypeOf(actor).Property(property);
  if (definition.IsStreamed()) return properties_.ElementsOf(actor.slot, TypeIdOf(actor), definition)[index];
  ScalarWords words{};
  for (size_t i = 0; i < definition.WordCount(); ++i)
    words[i] = properties_.WordAt(actor.slot, definition.column + i);
  return FromWords(definition, std::span(words).first(definition.WordCount()));
}

void World::SetGroup(ActorId actor, GroupId group) {
  assert(Contains(actor) && IndexOf(group) < game_.groups.size());
  if (GroupOf(actor) == group) return;
  occupants_.Edit(actor.slot).group = group;
  ranking_changed_ = Now();
}

void World::SetPriority(ActorId actor, std::optional<Priority> priority) {
  assert(Contains(actor));
  priorities_.erase(actor);
  if (priority) priorities_.emplace(actor, *priority);
  ranking_changed_ = Now();
}

void World::PublishTunings() { tunings_ = std::make_shared<const Tunings>(game_.tunings); }

PublishedFrame World::Publish() {
  for (event::Spawned& spawn : events_.spawns) {
    if (Contains(spawn.actor)) Describe(spawn);
  }
  auto frame = std::make_shared<Frame>();
  frame->number = Now();
  frame->poses = PublishPoses();
  frame->touched = touched_;
  frame->columns.occupants = occupants_.Publish();
  frame->index = indexer_.Build(frame->poses, frame->columns.occupants);
  frame->index.priorities = priorities_;
  frame->index.changed = ranking_changed_;
  frame->attachments = attachments_.Publish();
  frame->audiences = audiences_.Publish();
  PublishColliders();
  frame->colliders = published_colliders_.Publish();
  frame->loaded_maps = loaded_maps_;
  frame->tunings = tunings_;
  std::vector<Notice> edits = properties_.Publish(*frame);
  AddressAudienceEdits(edits);
  events_.notices.insert(events_.notices.begin(), std::make_move_iterator(edits.begin()),
                         std::make_move_iterator(edits.end()));
  locator_.Forget();
  teleported_.clear();
  clock_ = DurationOfFrames(Now().value + 1);
  return {std::move(frame), std::exchange(events_, {.frame = Now() + 1})};
}

// They go to the audience as it is at the end of the frame, which is the one that the Frame shows.
void World::AddressAudienceEdits(std::vector<Notice>& edits) {
  for (Notice& edit : edits) {
    Recipients& recipients = edit.recipients;
    if (!recipients.members || !Contains(recipients.foreground_of)) continue;
    if (SharedMembers members = audiences_.MembersOf(AudienceOf(recipients.foreground_of)))
      recipients.members = std::move(members);
  }
}

void World::Describe(event::Spawned& spawn) const {
  spawn.occupant = occupants_[spawn.actor.slot];
  spawn.pose = PoseOf(spawn.actor);
  spawn.has_priority = priorities_.contains(spawn.actor);
  spawn.background_words.resize(TypeOf(spawn.actor).layout.word_count.background);
  for (size_t i = 0; i < spawn.background_words.size(); ++i)
    spawn.background_words[i] = properties_.WordAt(spawn.actor.slot, i);
}

std::vector<Pose> World::PublishPoses() {
  std::vector<Pose> poses = poses_;
  smoother_.Smooth(poses, Now());
  for (const Slot slot : smoother_.Moving()) {
    Touch(slot);
    if (attachments_.Involves(slot) && !attachments_.Of(slot).parent) PublishChildren(slot, poses);
  }
  smoother_.EndFrame(Now());
  return poses;
}

void World::PublishChildren(Slot parent, std::vector<Pose>& poses) {
  for (const ActorId child : attachments_.ChildrenOf(parent)) {
    poses[child.slot] = attachments_.Of(child.slot).Place(poses[parent], poses[child.slot]);
    Touch(child.slot);
    PublishChildren(child.slot, poses);
  }
}

}  // namespace throng
