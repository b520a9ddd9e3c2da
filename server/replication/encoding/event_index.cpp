#include "server/replication/encoding/event_index.h"

#include <algorithm>

#include "common/base/overloaded.h"
#include "protocol/messages/roster_codec.h"

namespace throng {
namespace {

// Long lists go in messages of about a datagram, which the stream can pace.
constexpr size_t kSpawnsPerMessage = 64;
constexpr size_t kDestroysPerMessage = 256;
constexpr size_t kRosterEntriesPerMessage = 2048;
constexpr size_t kAttachmentsPerMessage = 48;

template <class T>
void InChunks(const std::vector<T>& items, size_t chunk, const auto& visit) {
  for (size_t first = 0; first < items.size(); first += chunk) {
    visit(std::span(items).subspan(first, std::min(chunk, items.size() - first)));
  }
}

template <class Key>
void FindUnder(const std::vector<std::pair<Key, uint32_t>>& sorted, Key key, std::vector<uint32_t>& found) {
  auto entry = std::ranges::lower_bound(sorted, std::pair(key, uint32_t{0}));
  for (; entry != sorted.end() && entry->first == key; ++entry) found.push_back(entry->second);
}

}  // namespace

ServerMessage ToMessage(const NoticeBody& body) {
  return std::visit<ServerMessage>(
      Overloaded{
          [](const event::Edited& e) { return message::Edits{e.edits}; },
          [](const event::CallRefused& e) { return message::CallRefused{e.actor, e.rpc, e.reason}; },
          [](const Attached& attached) { return message::Attachments{{attached}}; },
          [](const auto& as_it_is) { return as_it_is; },
      },
      body);
}

Keep KeepOf(const ServerMessage& message) {
  if (!IsKept(message)) return Keep::kNever;
  const auto* news = std::get_if<AbilityMessage>(&message);
  if (std::holds_alternative<message::Call>(message) ||
      std::get_if<ability_message::AbilitySignalled>(news) != nullptr)
    return Keep::kWithinLimit;
  const bool is_passing = std::get_if<ability_message::AbilityExecuted>(news) != nullptr ||
                          std::get_if<ability_message::CueFired>(news) != nullptr;
  return is_passing ? Keep::kIfSent : Keep::kAlways;
}

void EventIndex::Compose(const FrameEvents& events) {
  events_ = &events;
  ComposeLifecycle();

  for (const Slot slot : subjects_) {
    first_about_[slot] = kEnd;
    is_subject_[slot] = 0;
  }
  subjects_.clear();
  by_player_.clear();
  by_run_.clear();
  for_everyone_.clear();
  by_x_.clear();
  longest_range_ = 0;
  reaches_midground_ = false;
  notices_.assign(events.notices.size(), {});
  next_about_.resize(events.notices.size());
  for (uint32_t i = 0; i < events.notices.size(); ++i) {
    const Recipients& recipients = events.notices[i].recipients;
    for (const PlayerId player : recipients.also) {
      if (player != recipients.except) by_player_.emplace_back(player, i);
    }
    reaches_midground_ |= recipients.reach == Level::kMidground;
    longest_range_ = std::max(longest_range_, recipients.range);
    if (recipients.player) {
      by_player_.emplace_back(recipients.player, i);
    } else if (recipients.followers_of != RunId{}) {
      by_run_.emplace_back(recipients.followers_of, i);
    } else if (recipients.members && !recipients.foreground_of) {
      for (const PlayerId member : *recipients.members) by_player_.emplace_back(member, i);
    } else if (recipients.reach == Level::kBackground && recipients.range > 0) {
      by_x_.emplace_back(recipients.centre.x, i);
    } else if (recipients.reach == Level::kBackground) {
      for_everyone_.push_back(i);
    } else {
      next_about_[i] = std::exchange(first_about_[recipients.foreground_of.slot], i);
      if (next_about_[i] == kEnd) subjects_.push_back(recipients.foreground_of.slot);
      is_subject_[recipients.foreground_of.slot] = 1;
    }
  }
  std::ranges::sort(by_player_);
  std::ranges::sort(by_run_);
  std::ranges::sort(by_x_);
}

void EventIndex::ComposeLifecycle() {
  spawns_.clear();
  InChunks(events_->spawns, kSpawnsPerMessage, [this](std::span<const event::Spawned> spawns) {
    std::vector<SpawnEntry> entries;
    for (const event::Spawned& spawn : spawns) {
      const QuantisedPose pose = Quantise(spawn.pose, game_.Type(spawn.occupant.type).precision.background);
      entries.push_back({spawn.actor,
                         {spawn.occupant.type, IncarnationOf(spawn.actor.generation), pose},
                         spawn.background_words});
    }
    BitWriter bits;
    WriteSpawns(bits, game_, entries);
    spawns_.push_back(Share(message::Spawns{events_->frame, bits.Written()}));
  });
  if (!destroys_.empty()) destroyed_.reset();
  for (const ActorId actor : events_->destroys) destroyed_[actor.slot] = true;
  destroys_.clear();
  InChunks(events_->destroys, kDestroysPerMessage, [this](std::span<const ActorId> actors) {
    destroys_.push_back(Share(message::Destroys{{actors.begin(), actors.end()}}));
  });
}

void EventIndex::FindFor(PlayerId player, std::vector<uint32_t>& found) const {
  FindUnder(by_player_, player, found);
  for (const uint32_t notice : for_everyone_) {
    if (events_->notices[notice].recipients.except != player) found.push_back(notice);
  }
}

void EventIndex::FindInRange(Vec3 position, std::vector<uint32_t>& found) const {
  auto entry = std::ranges::lower_bound(by_x_, std::pair(int64_t{position.x} - longest_range_, uint32_t{0}));
  for (; entry != by_x_.end() && entry->first <= int64_t{position.x} + longest_range_; ++entry)
    found.push_back(entry->second);
}

void EventIndex::FindOfRun(RunId run, std::vector<uint32_t>& found) const { FindUnder(by_run_, run, found); }

void EventIndex::FindAbout(std::span<const Slot> members, Level level, PlayerId viewer,
                           std::vector<uint32_t>& found) const {
  if (subjects_.empty()) return;
  // Most views have no subject among their members.
  uint8_t any = 0;
#pragma GCC unroll 8
  for (const Slot slot : members) any |= is_subject_[slot];
  if (any == 0) return;
  for (const Slot slot : members) {
    for (uint32_t notice = first_about_[slot]; notice != kEnd; notice = next_about_[notice]) {
      const Recipients& recipients = events_->notices[notice].recipients;
      if (recipients.reach <= level && recipients.except != viewer) found.push_back(notice);
    }
  }
}

const EventIndex::Encoded& EventIndex::MessageOf(uint32_t notice) {
  if (!notices_[notice].message) {
    const ServerMessage message = ToMessage(events_->notices[notice].body);
    notices_[notice] = {Share(message, events_->notices[notice].serial), KeepOf(message)};
  }
  return notices_[notice];
}

std::vector<StreamMessage> ComposeRoster(const GameTypes& game, const Frame& frame) {
  std::vector<RosterEntry> entries;
  std::vector<Attached> attached;
  for (size_t slot = 0; slot < frame.SlotCount(); ++slot) {
    if (const ActorId id = frame.IdAt(slot)) entries.push_back({id, frame.columns.occupants[slot].type});
    if (frame.attachments[slot].parent) attached.push_back({frame.IdAt(slot), frame.attachments[slot]});
  }
  std::vector<StreamMessage> messages;
  InChunks(entries, kRosterEntriesPerMessage, [&](std::span<const RosterEntry> chunk) {
    BitWriter bits;
    WriteRoster(bits, game, chunk);
    messages.push_back(Share(message::Roster{bits.Written()}));
  });
  InChunks(attached, kAttachmentsPerMessage, [&](std::span<const Attached> chunk) {
    messages.push_back(Share(message::Attachments{{chunk.begin(), chunk.end()}}));
  });
  if (frame.tunings) messages.push_back(Share(*frame.tunings));
  if (frame.loaded_maps != 0) messages.push_back(Share(LoadedMaps{frame.loaded_maps}));
  for (const RosterEntry& entry : entries) {
    if (const std::shared_ptr<const Collider>& collider = frame.colliders[entry.id.slot])
      messages.push_back(Share(*collider));
  }
  return messages;
}

}  // namespace throng
