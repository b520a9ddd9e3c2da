#include "server/cluster/world/private_router.h"

#include <algorithm>

#include "server/cluster/world/state_differ.h"

namespace throng {
namespace {

void AddNotice(EventShare& share, Notice notice, uint32_t place, uint32_t serial) {
  notice.serial = serial;
  share.events.notices.push_back(std::move(notice));
  share.places.push_back(place);
}

}  // namespace

PrivateRouter::PrivateRouter(const GameTypes& game) : game_(game) {
  for (const ActorType& type : game.types)
    has_secrets_.push_back(std::ranges::any_of(
        type.properties, [](const PropertyDefinition& p) { return p.visible_to != VisibleTo::kEveryone; }));
}

void PrivateRouter::Route(PlayerId player, std::optional<EdgeSlot> edge) {
  routes_.erase(player);
  if (edge) routes_.emplace(player, *edge);
  rerouted_.insert(player);
}

void PrivateRouter::ForgetEdge(EdgeSlot edge) {
  for (auto& [values, edges] : holders_) edges.reset(IndexOf(edge));
}

std::optional<EdgeSlot> PrivateRouter::EdgeOfPlayer(PlayerId player) const {
  const auto route = routes_.find(player);
  return route != routes_.end() ? std::optional(route->second) : std::nullopt;
}

std::map<EdgeSlot, SharedMembers> PrivateRouter::SplitMembers(const SharedMembers& members) const {
  std::map<EdgeSlot, std::vector<PlayerId>> lists;
  for (size_t i = 0; members && i < members->size(); ++i) {
    if (const std::optional<EdgeSlot> edge = EdgeOfPlayer((*members)[i]))
      lists[*edge].push_back((*members)[i]);
  }
  std::map<EdgeSlot, SharedMembers> shared;
  for (auto& [edge, list] : lists)
    shared[edge] = std::make_shared<const std::vector<PlayerId>>(std::move(list));
  return shared;
}

EventShare PrivateRouter::SplitEvents(const FrameEvents& events, std::span<const uint32_t> serials,
                                      PrivateParts& parts) const {
  const auto share_of = [&](EdgeSlot edge) -> EventShare& {
    std::vector<EventShare>& shares = parts[edge].events;
    if (shares.empty() || shares.back().events.frame != events.frame)
      shares.push_back({{.frame = events.frame}});
    return shares.back();
  };
  const auto split = [&](auto list) {
    for (const auto& event : events.*list) {
      if (const std::optional<EdgeSlot> edge = EdgeOfPlayer(event.player))
        (share_of(*edge).events.*list).push_back(event);
    }
  };
  split(&FrameEvents::entries);
  split(&FrameEvents::orders);
  split(&FrameEvents::possessions);

  EventShare for_all{{.frame = events.frame, .spawns = events.spawns, .destroys = events.destroys}};
  std::map<SharedMembers, std::map<EdgeSlot, SharedMembers>> audiences;
  for (uint32_t place = 0; place < events.notices.size(); ++place) {
    const Notice& notice = events.notices[place];
    const Recipients& to = notice.recipients;
    if (to.members) {
      if (!audiences.contains(to.members)) audiences[to.members] = SplitMembers(to.members);
      for (const auto& [edge, members] : audiences[to.members]) {
        AddNotice(share_of(edge), notice, place, serials[place]);
        share_of(edge).events.notices.back().recipients.members = members;
      }
      // A view must know that it has missed an edit. Where there is a member, the real notice takes this
      // one's place.
      static const auto nobody = std::make_shared<const std::vector<PlayerId>>();
      if (to.foreground_of)
        AddNotice(for_all, {{.foreground_of = to.foreground_of, .members = nobody}}, place, 0);
    } else if (to.player) {
      if (const std::optional<EdgeSlot> edge = EdgeOfPlayer(to.player))
        AddNotice(share_of(*edge), notice, place, serials[place]);
    } else if (to.foreground_of || to.followers_of != RunId{} || to.reach == Level::kBackground) {
      AddNotice(for_all, notice, place, serials[place]);
    }
  }
  return for_all;
}

// Those whose values, or whose viewers' edges, may have changed.
std::vector<Slot> PrivateRouter::SlotsToReview(const Frame& frame, const Frame& earlier) {
  std::vector<Slot> slots = SlotsWithChangedValues(frame, earlier);
  const std::set<PlayerId> rerouted = std::exchange(rerouted_, {});
  std::set<AudienceId> changed;
  frame.audiences.ForEachChangeSince(earlier.audiences,
                                     [&](uint16_t audience) { changed.insert(AudienceId{audience}); });
  if (rerouted.empty() && changed.empty()) return slots;

  const auto is_affected = [&](AudienceId audience) {
    return changed.contains(audience) || std::ranges::any_of(rerouted, [&](PlayerId player) {
             return IsMember(frame.audiences[IndexOf(audience)], player);
           });
  };
  std::map<AudienceId, bool> affected{{kNoAudience, false}};
  const auto reviewed = slots.size();
  for (size_t slot = 0; slot < frame.SlotCount(); ++slot) {
    const Occupant& occupant = frame.columns.occupants[slot];
    if (!has_secrets_[IndexOf(occupant.type)]) continue;
    if (!affected.contains(occupant.audience)) affected[occupant.audience] = is_affected(occupant.audience);
    if (affected[occupant.audience] || rerouted.contains(occupant.owner))
      slots.push_back(static_cast<Slot>(slot));
  }
  std::inplace_merge(slots.begin(), slots.begin() + static_cast<ptrdiff_t>(reviewed), slots.end());
  slots.erase(std::unique(slots.begin(), slots.end()), slots.end());
  return slots;
}

// `audiences` remembers the answers for one frame.
PrivateRouter::Edges PrivateRouter::EdgesOf(const Frame& frame, Slot slot, VisibleTo viewers,
                                            std::map<AudienceId, Edges>& audiences) const {
  const Occupant& occupant = frame.columns.occupants[slot];
  Edges edges;
  if (occupant.generation == 0 || !has_secrets_[IndexOf(occupant.type)]) return edges;
  if (viewers == VisibleTo::kOwner) {
    if (const std::optional<EdgeSlot> edge = EdgeOfPlayer(occupant.owner)) edges.set(IndexOf(*edge));
    return edges;
  }
  if (audiences.contains(occupant.audience)) return audiences[occupant.audience];
  for (const auto& [edge, members] : SplitMembers(frame.audiences[IndexOf(occupant.audience)]))
    edges.set(IndexOf(edge));
  return audiences[occupant.audience] = edges;
}

void PrivateRouter::SplitValues(const Frame& frame, const Frame& earlier, PrivateParts& parts) {
  std::map<AudienceId, Edges> audiences;
  for (const Slot slot : SlotsToReview(frame, earlier)) {
    for (const VisibleTo viewers : {VisibleTo::kOwner, VisibleTo::kAudience}) {
      Edges wanted = EdgesOf(frame, slot, viewers, audiences);
      const auto held = holders_.extract({slot, viewers});
      if (wanted.any()) holders_[{slot, viewers}] = wanted;
      for (size_t edge = 0; wanted.any(); wanted.reset(edge++)) {
        if (!wanted[edge]) continue;
        std::vector<ValueChange> changes;
        AddValues(game_, frame, held && held.mapped()[edge] ? &earlier : nullptr, slot, viewers, changes);
        for (ValueChange& change : changes)
          parts[static_cast<EdgeSlot>(edge)].values.push_back(std::move(change));
      }
    }
  }
}

}  // namespace throng
