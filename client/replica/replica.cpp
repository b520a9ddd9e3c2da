#include "client/replica/replica.h"

#include <algorithm>
#include <utility>

#include "client/replica/edit_events.h"

namespace throng {
namespace {

// An actor shows poses of its own level or finer, unless that level has been silent for this long.
constexpr int kStaleFrames = kFramesPerSecond;

constexpr FrameNumber kNever{-1};

// The replica fits no cache, so it asks for the memory of each update this many ahead.
constexpr size_t kLookAhead = 12;

bool Supersedes(const StateUpdate& update, const Actor& actor) {
  const int64_t newer_by = update.frame - actor.pose_frame;
  if (update.level < actor.level) return newer_by > kStaleFrames;
  return newer_by > 0 || (newer_by == 0 && update.level > actor.pose_level);
}

Value LoadWords(const PropertyDefinition& property, Words all) {
  return Load(property, FromWords(property, all.subspan(property.column, property.WordCount())));
}

TagSet TagsIn(const Layout& layout, Words words) {
  TagSet tags;
  for (size_t i = layout.first_tag_word; i < layout.words.size(); ++i)
    tags |= TagSet(words[i]) << (i - layout.first_tag_word) * kTagsPerWord;
  return tags;
}

void ApplyEdit(const ValueType& type, const Edit& edit, std::vector<Packed>& elements) {
  const size_t length = elements.size();
  elements.resize(edit.LengthAfter(length));
  edit.ForEachWrite(type, length, [&](size_t index, const Packed& value) { elements[index] = value; });
}

}  // namespace

void ReportTags(ActorId actor, const TagSet& from, const TagSet& to, std::vector<ClientEvent>& events) {
  for (size_t tag = 0; from != to && tag < kMaxTags; ++tag) {
    if (from[tag] != to[tag]) events.emplace_back(on::TagChanged{actor, static_cast<TagId>(tag), to[tag]});
  }
}

bool Replica::Add(ActorId id, TypeId type, FrameNumber since) {
  if (entries_.empty()) stride_ = MaxWords(game_, Level::kForeground);
  if (id.slot >= entries_.size()) {
    entries_.resize(id.slot + 1U);
    words_.resize(entries_.size() * stride_);
    streamed_.resize(entries_.size());
  }
  Entry& entry = entries_[id.slot];
  if (entry.actor.id) return false;
  entry = {.actor = {.id = id, .type = type, .owned = expected_.erase(id) > 0, .pose_frame = kNever},
           .since = since,
           .words_frame = {kNever, kNever, kNever}};
  std::ranges::transform(game_.Type(type).layout.words, WordsOf(entry).begin(), &Layout::WordColumn::initial);
  ++hidden_;
  return true;
}

bool Replica::Remove(ActorId id) {
  Entry* entry = EntryOf(id);
  if (entry == nullptr) return false;
  --(entry->shown ? counts_[entry->actor.level] : hidden_);
  if (entry->shown) events_.emplace_back(on::Destroyed{id});
  *entry = {};
  streamed_[id.slot].clear();
  attachments_.erase(id);
  revealed_.erase(id);
  return true;
}

bool Replica::ExpectOwned(ActorId id) { return expected_.size() < kMaxActors && expected_.insert(id).second; }

bool Replica::Apply(const PackedEdit& edit) {
  // It may be of an actor that came and went before the roster was made.
  Entry* entry = EntryOf(edit.actor);
  if (entry == nullptr) return true;
  const ActorType& type = game_.Type(entry->actor.type);
  if (IndexOf(edit.property) >= type.properties.size()) return false;
  const PropertyDefinition& property = type.Property(edit.property);
  const std::optional<Edit> unpacked =
      property.IsStreamed() ? UnpackEdit(property, edit.bytes) : std::nullopt;
  if (!unpacked) return false;

  streamed_[edit.actor.slot].resize(type.layout.streamed.size());
  StreamedValue& held = streamed_[edit.actor.slot][property.column];
  if (!held) ApplyEdit(property, Edit::Whole(property, property.initial), held.emplace());
  if (auto event =
          entry->shown ? EventOfEdit(edit.actor, edit.property, property, *held, *unpacked) : std::nullopt)
    events_.push_back(std::move(*event));
  ApplyEdit(property, *unpacked, *held);
  return true;
}

void Replica::Attach(ActorId id, const Attachment& attachment) {
  const Entry* entry = EntryOf(id);
  if (entry == nullptr) return;
  const ActorId before = std::exchange(attachments_[id], attachment).parent;
  if (!attachment.parent) attachments_.erase(id);
  if (entry->shown && before != attachment.parent)
    events_.emplace_back(on::AttachmentChanged{id, attachment.parent});
}

void Replica::Reveal(ActorId id, bool is_revealed) {
  const Entry* entry = EntryOf(id);
  if (entry == nullptr) return;
  const bool changed = is_revealed ? revealed_.insert(id).second : revealed_.erase(id) > 0;
  if (entry->shown && changed) events_.emplace_back(on::Revealed{id, is_revealed});
}

void Replica::ShowBriefly(ActorId id) {
  Entry* entry = EntryOf(id);
  if (entry != nullptr && !entry->shown && entry->actor.pose_frame != kNever)
    Show(*entry, MinimumOf(entry->actor));
}

void Replica::Expect(size_t slot) const {
  if (slot >= entries_.size()) return;
  Prefetch(&entries_[slot]);
  Prefetch(&words_[slot * stride_]);
  interpolator_.PrefetchTrack(static_cast<Slot>(slot));
}

void Replica::Apply(const StateUpdate& update) {
  Entry* entry = SubjectOf(update);
  if (entry == nullptr) return;
  const ActorType& type = game_.Type(entry->actor.type);
  if (Supersedes(update, entry->actor)) {
    ApplyPose(*entry, update, type);
    ++entry->actor.fresh_states[update.level];
  }
  ApplyWords(*entry, update, type.layout);
  if (!entry->shown && type.minimum_level == Level::kBackground) Show(*entry, Level::kBackground);
}

// Each level has a loop of its own, in which all that depends on the level is settled.
[[gnu::flatten]] void Replica::Apply(const Snapshot& snapshot, Level level, FrameNumber frame) {
  const auto apply_all = [&, members = std::span(snapshot.members)](auto constant) {
    for (size_t i = 0; i < members.size() + kLookAhead; ++i) {
      if (i < members.size()) Expect(members[i].slot);
      if (i - kLookAhead / 2 < members.size())
        interpolator_.PrefetchSamples(members[i - kLookAhead / 2].slot);
      if (i >= kLookAhead) Apply(StateUpdateOf(snapshot, i - kLookAhead, constant, frame));
    }
  };
  if (level == Level::kForeground) return apply_all(std::integral_constant<Level, Level::kForeground>{});
  apply_all(std::integral_constant<Level, Level::kMidground>{});
}

[[gnu::flatten]] void Replica::Apply(const SliceContents& contents, size_t first_slot, size_t first_row,
                                     size_t end_row) {
  for (size_t row = first_row; row < end_row; ++row) {
    if (!contents.rows[row].present) continue;
    Expect(first_slot + row + kLookAhead);
    Apply({static_cast<Slot>(first_slot + row), Level::kBackground, contents.frame, &contents.rows[row].state,
           contents.WordsOf(row), contents.is_at_rest});
  }
}

ActorId Replica::Place(const StateUpdate& update) {
  Entry* entry = SubjectOf(update);
  if (entry == nullptr) return {};
  Actor& actor = entry->actor;
  if (actor.level == update.level || update.level < MinimumOf(actor)) return actor.id;

  // Values first, so that they are there when the change of level is reported. And again after it, for a
  // coarser pose that the old level kept out.
  Apply(update);
  if (!entry->shown) Show(*entry, update.level);
  SetLevel(actor, update.level);
  Apply(update);
  if (actor.pose_level < update.level && update.words[Layout::kTeleportWord] == actor.teleports)
    ApplyPose(*entry, update, game_.Type(actor.type));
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

const Actor* Replica::FindEvenHidden(ActorId id) const {
  return id && id.slot < entries_.size() && entries_[id.slot].actor.id == id ? &entries_[id.slot].actor
                                                                             : nullptr;
}

std::vector<ActorId> Replica::IdsEvenHidden() const {
  std::vector<ActorId> ids;
  for (const Entry& entry : entries_) {
    if (entry.actor.id) ids.push_back(entry.actor.id);
  }
  return ids;
}

std::optional<Value> Replica::Read(ActorId id, PropertyId property) const {
  const Actor* actor = Find(id);
  if (actor == nullptr || IndexOf(property) >= game_.Type(actor->type).properties.size()) return std::nullopt;
  const PropertyDefinition& definition = game_.Type(actor->type).Property(property);
  if (definition.level > actor->level || (definition.visible_to == VisibleTo::kOwner && !actor->owned))
    return std::nullopt;
  if (definition.visible_to == VisibleTo::kAudience && !revealed_.contains(id)) return std::nullopt;
  const Entry& entry = entries_[id.slot];
  Value value;
  if (!definition.IsStreamed()) {
    value = LoadWords(definition, WordsOf(entry));
  } else if (streamed_[id.slot].empty()) {
    value = Load(definition, definition.initial);
  } else {
    const StreamedValue& held = streamed_[id.slot][definition.column];
    value = held ? LoadElements(definition, *held) : Load(definition, definition.initial);
  }
  ForgetAbsent(value);
  return value;
}

std::optional<Amount> Replica::ReadAttribute(ActorId id, AttributeId attribute) const {
  const Actor* actor = Find(id);
  if (actor == nullptr) return std::nullopt;
  const Layout& layout = game_.Type(actor->type).layout;
  const std::optional<size_t> word = layout.WordOf(attribute);
  if (!word || *word >= layout.word_count[actor->level]) return std::nullopt;
  return game_.Attribute(attribute).Dequantise(WordsOf(entries_[id.slot])[*word]);
}

std::optional<TagSet> Replica::ReadTags(ActorId id) const {
  const Actor* actor = Find(id);
  if (actor == nullptr || actor->level != Level::kForeground) return std::nullopt;
  return TagsIn(game_.Type(actor->type).layout, WordsOf(entries_[id.slot]));
}

std::optional<MontageWords> Replica::ReadMontage(const Actor& actor) const {
  const Entry& entry = entries_[actor.id.slot];
  const bool detailed = actor.level == Level::kForeground;
  if (detailed && entry.words_frame.foreground < entry.words_frame.midground) return std::nullopt;
  std::array<Word, MontageWords::kCount> words{};
  for (size_t i = 0; i < (detailed ? words.size() : MontageWords::kMidgroundCount); ++i)
    words[i] = WordsOf(entry)[game_.Type(actor.type).layout.MontageWord(i)];
  return MontageWords::Unpack(words);
}

void Replica::ForgetAbsent(Value& value) const {
  if (auto* other = std::get_if<ActorId>(&value); other != nullptr && Find(*other) == nullptr) *other = {};
  if (auto* list = std::get_if<List>(&value)) {
    for (Value& element : *list) ForgetAbsent(element);
  } else if (auto* record = std::get_if<Record>(&value)) {
    for (NamedValue& field : *record) ForgetAbsent(field.value);
  }
}

void Replica::ForEach(const std::function<void(const Actor&)>& visit) const {
  for (const Entry& entry : entries_) {
    if (entry.shown) visit(entry.actor);
  }
}

Replica::Entry* Replica::SubjectOf(const StateUpdate& update) {
  if (update.slot >= entries_.size()) return nullptr;
  Entry& entry = entries_[update.slot];
  const bool same = entry.actor.id && IncarnationOf(entry.actor.id.generation) == update.state->incarnation &&
                    entry.actor.type == update.state->type && update.frame >= entry.since;
  return same ? &entry : nullptr;
}

void Replica::ApplyPose(Entry& entry, const StateUpdate& update, const ActorType& type) {
  Actor& actor = entry.actor;
  const auto teleports = static_cast<uint8_t>(update.words[Layout::kTeleportWord]);
  const bool teleported = std::exchange(actor.teleports, teleports) != teleports;
  if (teleported && entry.shown && actor.id != predicted_) events_.emplace_back(on::Teleported{actor.id});
  const PosePrecision& precision = type.precision[update.level];
  const Pose pose = Dequantise(update.state->pose, precision);
  const bool comparable = update.level == actor.pose_level && actor.pose_frame != kNever;
  const auto& [x, y, z] = actor.pose.position;
  const int32_t moved = (pose.position.x ^ x) | (pose.position.y ^ y) | (pose.position.z ^ z);
  if (comparable) actor.moves += moved != 0 ? 1 : 0;
  CopyByMember(pose, actor.pose);
  actor.pose_frame = update.frame;
  actor.pose_level = update.level;
  using Way = Interpolator::Way;
  const Way usual = update.is_at_rest ? Way::kRests : Way::kUsual;
  interpolator_.Add(actor, update.level, precision, teleported || !entry.shown ? Way::kSnaps : usual);
}

// An update carries its own level's words and those of the levels below. Each group keeps its newest.
void Replica::ApplyWords(Entry& entry, const StateUpdate& update, const Layout& layout) {
  const Words held = WordsOf(entry);
  Word differences = 0;
  for (size_t i = Layout::kTeleportWord + 1; i < layout.word_count[update.level]; ++i)
    differences |= held[i] ^ update.words[i];
  if (differences != 0) ChangeWords(entry, update.level, update.frame, update.words);
  const auto renew = [&](FrameNumber& frame) { frame.value = std::max(frame.value, update.frame.value); };
  renew(entry.words_frame.background);
  if (update.level >= Level::kMidground) renew(entry.words_frame.midground);
  if (update.level >= Level::kForeground) renew(entry.words_frame.foreground);
}

[[gnu::noinline]] void Replica::ChangeWords(Entry& entry, Level level, FrameNumber frame, Words sighted) {
  const Layout& layout = game_.Type(entry.actor.type).layout;
  size_t first = Layout::kTeleportWord + 1;
  for (const Level group : {Level::kBackground, Level::kMidground, Level::kForeground}) {
    if (group > level) break;
    const size_t end = layout.word_count[group];
    for (size_t i = std::exchange(first, end); i < end && frame > entry.words_frame[group]; ++i) {
      if (WordsOf(entry)[i] != sighted[i]) ChangeWord(entry, i, sighted);
    }
  }
}

// An owned actor's attributes and tags are reported as they are predicted, not from here.
void Replica::ChangeWord(Entry& entry, size_t index, Words sighted) {
  const Layout& layout = game_.Type(entry.actor.type).layout;
  if (const auto* property = std::get_if<PropertyId>(&layout.words[index].subject))
    return Change(entry, *property, sighted);
  const Word old = std::exchange(WordsOf(entry)[index], sighted[index]);
  if (index < layout.first_tag_word && std::holds_alternative<std::monostate>(layout.words[index].subject))
    montage_changes_.push_back(entry.actor.id);
  if (!entry.shown || entry.actor.owned) return;
  if (const auto* id = std::get_if<AttributeId>(&layout.words[index].subject)) {
    const AttributeDefinition& attribute = game_.Attribute(*id);
    events_.emplace_back(on::AttributeChanged{entry.actor.id, *id, FromAmount(attribute.Dequantise(old)),
                                              FromAmount(attribute.Dequantise(sighted[index]))});
  } else if (index >= layout.first_tag_word) {
    const size_t shift = (index - layout.first_tag_word) * kTagsPerWord;
    ReportTags(entry.actor.id, TagSet(old) << shift, TagSet(sighted[index]) << shift, events_);
  }
}

// Takes all of the property's words together, so that a vector is never seen half changed.
void Replica::Change(Entry& entry, PropertyId property, Words sighted) {
  const PropertyDefinition& definition = game_.Type(entry.actor.type).Property(property);
  if (entry.shown) {
    events_.emplace_back(on::PropertyChanged{entry.actor.id, property, LoadWords(definition, WordsOf(entry)),
                                             LoadWords(definition, sighted)});
  }
  std::copy_n(&sighted[definition.column], definition.WordCount(), &WordsOf(entry)[definition.column]);
}

[[gnu::noinline]] void Replica::Show(Entry& entry, Level level) {
  entry.shown = true;
  entry.actor.level = level;
  --hidden_;
  ++counts_[level];
  const ActorId id = entry.actor.id;
  events_.emplace_back(on::Spawned{id, entry.actor.type, entry.actor.pose});
  if (const auto attached = attachments_.find(id); attached != attachments_.end())
    events_.emplace_back(on::AttachmentChanged{id, attached->second.parent});
  if (revealed_.contains(id)) events_.emplace_back(on::Revealed{id, true});
}

void Replica::SetLevel(Actor& actor, Level level) {
  if (actor.level == level) return;
  --counts_[actor.level];
  ++counts_[level];
  events_.emplace_back(on::LevelChanged{actor.id, std::exchange(actor.level, level), level});
}

}  // namespace throng
