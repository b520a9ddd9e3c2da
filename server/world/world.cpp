#include "server/world/world.h"

#include <algorithm>
#include <cassert>
#include <utility>

namespace throng {

World::World(const GameDefinition& game, WorldOrigin origin)
    : game_(game),
      slots_(origin.generation),
      events_{.frame = origin.frame},
      grid_entries_(game.groups.size()) {
  for (const ActorType& type : game.types) {
    words_.resize(std::max(words_.size(), type.layout.words.size()));
    texts_.resize(std::max(texts_.size(), type.layout.texts.size()));
  }
}

std::optional<ActorId> World::Spawn(TypeId type, const Pose& pose, ConnectionId owner) {
  const std::optional<ActorId> actor = slots_.Take(Now());
  if (!actor) return std::nullopt;
  const Slot slot = actor->slot;
  if (slot >= poses_.size()) poses_.resize(slot + 1U);
  touched_.resize((poses_.size() + kChunkSlots - 1) / kChunkSlots);
  Touch(slot);
  occupants_.Edit(slot) = {actor->generation, type, owner, game_.Type(type).group};
  SetPose(*actor, pose);

  const Layout& layout = game_.Type(type).layout;
  for (size_t i = 0; i < layout.words.size(); ++i) words_[i].Edit(slot) = layout.words[i].initial;
  words_changed_.Edit(slot) = Now();

  ++actor_count_;
  if (owner) owned_.emplace(owner, *actor);
  events_.spawns.push_back({*actor});
  return actor;
}

void World::Destroy(ActorId actor) {
  assert(Contains(actor));
  if (words_changed_[actor.slot] == Now()) {
    const auto spawn = std::ranges::find(events_.spawns, actor, &event::Spawned::actor);
    if (spawn != events_.spawns.end()) Describe(*spawn);
  }
  if (const ConnectionId owner = OwnerOf(actor)) {
    const auto [first, end] = owned_.equal_range(owner);
    owned_.erase(std::find_if(first, end, [&](const auto& entry) { return entry.second == actor; }));
  }
  for (LiveColumn<Text>& texts : texts_) {
    if (texts[actor.slot]) texts.Edit(actor.slot).reset();
  }
  priorities_.erase(actor);
  occupants_.Edit(actor.slot) = {};
  Touch(actor.slot);
  --actor_count_;
  slots_.Release(actor, Now());
  events_.destroys.push_back(actor);
}

std::vector<ActorId> World::Actors() const {
  std::vector<ActorId> actors;
  for (size_t slot = 0; slot < poses_.size(); ++slot) {
    if (const ActorId actor{static_cast<Slot>(slot), occupants_[slot].generation}) actors.push_back(actor);
  }
  return actors;
}

std::vector<ActorId> World::OwnedBy(ConnectionId owner) const {
  std::vector<ActorId> actors;
  for (auto [entry, end] = owned_.equal_range(owner); entry != end; ++entry) actors.push_back(entry->second);
  return actors;
}

void World::SetPose(ActorId actor, const Pose& pose) {
  assert(Contains(actor));
  const auto& [x, y, z] = pose.position;
  const Pose bounded{{ClampToWorld(x), ClampToWorld(y), ClampToWorld(z)}, pose.yaw, pose.pitch};
  if (std::exchange(poses_[actor.slot], bounded) != bounded) Touch(actor.slot);
}

StoredValue World::Read(ActorId actor, PropertyId property) const {
  assert(Contains(actor));
  const PropertyDefinition& definition = TypeOf(actor).Property(property);
  if (!definition.IsText()) {
    WordTriple words{};
    for (size_t i = 0; i < definition.WordCount(); ++i) words[i] = words_[definition.column + i][actor.slot];
    return FromWords(std::span(words).first(definition.WordCount()));
  }
  const Text& text = texts_[definition.column][actor.slot];
  return text ? StoredValue{*text} : definition.initial;
}

void World::Write(ActorId actor, PropertyId property, const StoredValue& value) {
  const PropertyDefinition& definition = TypeOf(actor).Property(property);
  assert(IsValid(definition, value));
  if (Read(actor, property) == value) return;
  if (const auto* text = std::get_if<std::string>(&value)) {
    texts_[definition.column].Edit(actor.slot) = std::make_shared<const std::string>(*text);
    Notify({Audience::ForegroundOf(actor), event::TextChanged{actor, property, *text}});
  } else {
    size_t column = definition.column;
    for (const Word word : WordsOf(value)) words_[column++].Edit(actor.slot) = word;
    words_changed_.Edit(actor.slot) = Now();
    if (definition.level == Level::kBackground) Touch(actor.slot);
  }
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

PublishedFrame World::Publish() {
  for (event::Spawned& spawn : events_.spawns) {
    if (Contains(spawn.actor)) Describe(spawn);
  }
  auto frame = std::make_shared<Frame>();
  frame->number = Now();
  frame->poses = poses_;
  frame->touched = touched_;
  frame->columns.occupants = occupants_.Publish();
  frame->columns.words_changed = words_changed_.Publish();
  for (LiveColumn<Word>& words : words_) frame->columns.words.push_back(words.Publish());
  for (LiveColumn<Text>& texts : texts_) frame->texts.push_back(texts.Publish());
  frame->index = BuildIndex();
  return {std::move(frame), std::exchange(events_, {.frame = Now() + 1})};
}

void World::Describe(event::Spawned& spawn) const {
  spawn.occupant = occupants_[spawn.actor.slot];
  spawn.pose = PoseOf(spawn.actor);
  spawn.background_words.resize(TypeOf(spawn.actor).layout.word_count.background);
  for (size_t i = 0; i < spawn.background_words.size(); ++i)
    spawn.background_words[i] = words_[i][spawn.actor.slot];
}

RankingIndex World::BuildIndex() {
  RankingIndex index{.priorities = priorities_, .changed = ranking_changed_};
  for (size_t row = 0; row < poses_.size(); ++row) {
    const auto slot = static_cast<Slot>(row);
    const Occupant& occupant = occupants_[slot];
    if (occupant.generation == 0) continue;
    const Level floor = FloorOf(game_, occupant);
    if (floor != Level::kBackground) index.floors[floor].push_back(slot);
    if (floor != Level::kForeground)
      grid_entries_[IndexOf(occupant.group)].push_back({poses_[slot].position, slot});
  }
  for (std::vector<Grid::Entry>& entries : grid_entries_) {
    index.grids.emplace_back(entries);
    entries.clear();
  }
  return index;
}

}  // namespace throng
