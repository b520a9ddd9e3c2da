#include "client/replica.h"

#include <algorithm>
#include <utility>

namespace throng {
namespace {

// An actor shows poses of its own level or finer, unless that level has been silent for this long.
constexpr int kStaleFrames = kFramesPerSecond;

constexpr FrameNumber kNever{-1};

bool Supersedes(const Sighting& sighting, const Actor& actor) {
  const int64_t newer_by = sighting.frame - actor.pose_frame;
  if (sighting.level < actor.level) return newer_by > kStaleFrames;
  return newer_by > 0 || (newer_by == 0 && sighting.level > actor.pose_level);
}

}  // namespace

bool Replica::Add(ActorId id, TypeId type, FrameNumber since) {
  if (id.slot >= entries_.size()) entries_.resize(id.slot + 1U);
  Entry& entry = entries_[id.slot];
  if (entry.actor.id) return false;
  entry = {.actor = {.id = id, .type = type, .pose_frame = kNever},
           .since = since,
           .words_frame = {kNever, kNever, kNever}};
  const ActorType& definition = game_.Type(type);
  for (const Layout::WordColumn& column : definition.layout.words) entry.words.push_back(column.initial);
  for (const PropertyId text : definition.layout.texts) {
    entry.texts.push_back(std::get<std::string>(definition.Property(text).initial));
  }
  ++hidden_;
  return true;
}

bool Replica::Remove(ActorId id) {
  Entry* entry = EntryOf(id);
  if (entry == nullptr) return false;
  --(entry->shown ? counts_[entry->actor.level] : hidden_);
  if (entry->shown) events_.emplace_back(on::Destroyed{id});
  *entry = {};
  return true;
}

bool Replica::SetOwned(ActorId id) {
  Entry* entry = EntryOf(id);
  if (entry != nullptr) entry->actor.owned = true;
  return entry != nullptr;
}

bool Replica::SetText(ActorId id, PropertyId property, const StoredValue& value) {
  Entry* entry = EntryOf(id);
  if (entry == nullptr) return false;
  const ActorType& type = game_.Type(entry->actor.type);
  if (IndexOf(property) >= type.properties.size()) return false;
  const PropertyDefinition& definition = type.Property(property);
  if (!definition.IsText() || !IsValid(definition, value)) return false;

  const auto& text = std::get<std::string>(value);
  std::string old = std::exchange(entry->texts[definition.column], text);
  if (entry->shown && old != text)
    events_.emplace_back(on::PropertyChanged{id, property, std::move(old), text});
  return true;
}

void Replica::Apply(const Sighting& sighting) {
  Entry* entry = SubjectOf(sighting);
  if (entry == nullptr) return;
  if (Supersedes(sighting, entry->actor)) {
    ApplyPose(entry->actor, sighting);
    ++entry->actor.fresh_states[sighting.level];
  }
  ApplyWords(*entry, sighting);
  if (!entry->shown && MinimumOf(entry->actor) == Level::kBackground) Show(*entry, Level::kBackground);
}

ActorId Replica::Place(const Sighting& sighting) {
  Entry* entry = SubjectOf(sighting);
  if (entry == nullptr) return {};
  Actor& actor = entry->actor;
  if (actor.level == sighting.level || sighting.level < MinimumOf(actor)) return actor.id;

  // Values first, so that they are there when the change of level is reported. And again after it, for a
  // coarser pose that the old level kept out.
  Apply(sighting);
  if (!entry->shown) Show(*entry, sighting.level);
  SetLevel(actor, sighting.level);
  Apply(sighting);
  if (actor.pose_level < sighting.level) ApplyPose(actor, sighting);
  return actor.id;
}

void Replica::Demote(ActorId id) {
  Entry* entry = EntryOf(id);
  if (entry != nullptr && entry->shown) SetLevel(entry->actor, MinimumOf(entry->actor));
}

const Actor* Replica::Find(ActorId id) const {
  if (id.slot >= entries_.size()) return nullptr;
  const Entry& entry = entries_[id.slot];
  return entry.shown && entry.actor.id == id ? &entry.actor : nullptr;
}

std::optional<Value> Replica::Read(ActorId id, PropertyId property) const {
  const Actor* actor = Find(id);
  if (actor == nullptr || IndexOf(property) >= game_.Type(actor->type).properties.size()) return std::nullopt;
  const PropertyDefinition& definition = game_.Type(actor->type).Property(property);
  if (definition.level > actor->level) return std::nullopt;
  const Entry& entry = entries_[id.slot];
  if (definition.IsText()) return entry.texts[definition.column];
  Value value =
      Load(definition, FromWords(Words(entry.words).subspan(definition.column, definition.WordCount())));
  if (const auto* other = std::get_if<ActorId>(&value); other != nullptr && Find(*other) == nullptr)
    return ActorId{};
  return value;
}

void Replica::ForEach(const std::function<void(const Actor&)>& visit) const {
  for (const Entry& entry : entries_) {
    if (entry.shown) visit(entry.actor);
  }
}

Replica::Entry* Replica::SubjectOf(const Sighting& sighting) {
  if (sighting.slot >= entries_.size()) return nullptr;
  Entry& entry = entries_[sighting.slot];
  const bool same = entry.actor.id &&
                    IncarnationOf(entry.actor.id.generation) == sighting.state->incarnation &&
                    entry.actor.type == sighting.state->type && sighting.frame >= entry.since;
  return same ? &entry : nullptr;
}

void Replica::ApplyPose(Actor& actor, const Sighting& sighting) const {
  const PosePrecision& precision = game_.Type(actor.type).precision[sighting.level];
  const Pose pose = Dequantise(sighting.state->pose, precision);
  const bool comparable = sighting.level == actor.pose_level && actor.pose_frame != kNever;
  actor.moves += comparable && pose.position != actor.pose.position ? 1 : 0;
  actor.pose = pose;
  actor.pose_frame = sighting.frame;
  actor.pose_level = sighting.level;
}

// A sighting carries its own level's words and those of the levels below. Each group keeps its newest.
void Replica::ApplyWords(Entry& entry, const Sighting& sighting) {
  const ActorType& type = game_.Type(entry.actor.type);
  size_t first = 0;
  for (const Level level : {Level::kBackground, Level::kMidground, Level::kForeground}) {
    if (level > sighting.level) break;
    const size_t end = type.layout.word_count[level];
    for (size_t i = std::exchange(first, end); i < end && sighting.frame > entry.words_frame[level]; ++i) {
      if (entry.words[i] != sighting.words[i]) Change(entry, type.layout.words[i].property, sighting.words);
    }
    entry.words_frame[level] = std::max(entry.words_frame[level], sighting.frame);
  }
}

// Takes all of the property's words together, so that a vector is never seen half changed.
void Replica::Change(Entry& entry, PropertyId property, Words sighted) {
  const PropertyDefinition& definition = game_.Type(entry.actor.type).Property(property);
  const std::span<Word> held = std::span(entry.words).subspan(definition.column, definition.WordCount());
  const Words fresh = sighted.subspan(definition.column, definition.WordCount());
  if (entry.shown) {
    events_.emplace_back(on::PropertyChanged{entry.actor.id, property, Load(definition, FromWords(held)),
                                             Load(definition, FromWords(fresh))});
  }
  std::ranges::copy(fresh, held.begin());
}

void Replica::Show(Entry& entry, Level level) {
  entry.shown = true;
  entry.actor.level = level;
  --hidden_;
  ++counts_[level];
  events_.emplace_back(on::Spawned{entry.actor.id});
}

void Replica::SetLevel(Actor& actor, Level level) {
  if (actor.level == level) return;
  --counts_[actor.level];
  ++counts_[level];
  events_.emplace_back(on::LevelChanged{actor.id, std::exchange(actor.level, level), level});
}

}  // namespace throng
