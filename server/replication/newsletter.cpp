#include "server/replication/newsletter.h"

#include <algorithm>

#include "common/overloaded.h"
#include "protocol/roster_codec.h"

namespace throng {
namespace {

// Long lists go in messages of about a datagram, which the stream can pace.
constexpr size_t kSpawnsPerMessage = 64;
constexpr size_t kDestroysPerMessage = 256;
constexpr size_t kRosterEntriesPerMessage = 2048;

template <class T>
void InChunks(const std::vector<T>& items, size_t chunk, const auto& visit) {
  for (size_t first = 0; first < items.size(); first += chunk) {
    visit(std::span(items).subspan(first, std::min(chunk, items.size() - first)));
  }
}

ServerMessage ToMessage(const Notice& notice) {
  return std::visit<ServerMessage>(
      Overloaded{
          [](const event::Edited& e) { return message::Edits{e.edits}; },
          [](const RpcCall& call) { return call; },
          [](const event::CallRefused& e) { return message::CallRefused{e.actor, e.rpc, e.reason}; },
          [](const event::Placed& e) { return message::Placement{e.number, e.pose}; },
          [](const event::AbilityGranted& e) { return message::AbilityGrant{e.actor, e.ability, e.granted}; },
          [](const event::AbilityJudged& e) {
            return message::AbilityVerdict{e.request, e.ability, e.verdict, e.tick};
          },
          [](const event::AbilityExecuted& e) { return message::AbilityExecution{e.actor, e.ability}; },
      },
      notice.body);
}

}  // namespace

void Newsletter::Compose(const FrameEvents& events) {
  events_ = &events;
  ComposeLifecycle();

  for (const Slot slot : subjects_) first_about_[slot] = kEnd;
  subjects_.clear();
  by_connection_.clear();
  notices_.assign(events.notices.size(), nullptr);
  next_about_.resize(events.notices.size());
  for (uint32_t i = 0; i < events.notices.size(); ++i) {
    const Audience& audience = events.notices[i].audience;
    if (audience.connection) {
      by_connection_.emplace_back(audience.connection, i);
    } else {
      next_about_[i] = std::exchange(first_about_[audience.foreground_of.slot], i);
      if (next_about_[i] == kEnd) subjects_.push_back(audience.foreground_of.slot);
    }
  }
  std::ranges::sort(by_connection_);
}

void Newsletter::ComposeLifecycle() {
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
  destroys_.clear();
  InChunks(events_->destroys, kDestroysPerMessage, [this](std::span<const ActorId> actors) {
    destroys_.push_back(Share(message::Destroys{{actors.begin(), actors.end()}}));
  });
}

void Newsletter::FindFor(ConnectionId connection, std::vector<uint32_t>& found) const {
  auto entry = std::ranges::lower_bound(by_connection_, std::pair(connection, uint32_t{0}));
  for (; entry != by_connection_.end() && entry->first == connection; ++entry) found.push_back(entry->second);
}

void Newsletter::FindAbout(std::span<const Slot> foreground, ConnectionId viewer,
                           std::vector<uint32_t>& found) const {
  if (subjects_.empty()) return;
  for (const Slot slot : foreground) {
    for (uint32_t notice = first_about_[slot]; notice != kEnd; notice = next_about_[notice]) {
      if (events_->notices[notice].audience.except != viewer) found.push_back(notice);
    }
  }
}

const StreamMessage& Newsletter::MessageOf(uint32_t notice) {
  if (!notices_[notice]) notices_[notice] = Share(ToMessage(events_->notices[notice]));
  return notices_[notice];
}

std::vector<StreamMessage> ComposeRoster(const GameDefinition& game, const Frame& frame) {
  std::vector<RosterEntry> entries;
  for (size_t slot = 0; slot < frame.SlotCount(); ++slot) {
    if (const ActorId id = frame.IdAt(slot)) entries.push_back({id, frame.columns.occupants[slot].type});
  }
  std::vector<StreamMessage> messages;
  InChunks(entries, kRosterEntriesPerMessage, [&](std::span<const RosterEntry> chunk) {
    BitWriter bits;
    WriteRoster(bits, game, chunk);
    messages.push_back(Share(message::Roster{bits.Written()}));
  });
  return messages;
}

}  // namespace throng
