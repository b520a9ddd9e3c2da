#include "server/replication/ranking/view_rules.h"

#include <algorithm>

#include "common/base/overloaded.h"

namespace throng {
namespace {

// Of the entries that count, keeps only the newest.
void Limit(auto& entries, const auto& counts, size_t limit) {
  for (auto count = static_cast<size_t>(std::ranges::count_if(entries, counts)); count > limit; --count) {
    entries.erase(std::ranges::find_if(entries, counts));
  }
}

auto WrittenBy(Author author) {
  return [author](const auto& entry) { return entry.author == author; };
}

Caps ToCaps(int foreground, int midground) {
  return {static_cast<uint16_t>(foreground), static_cast<uint16_t>(midground)};
}

}  // namespace

void ViewRules::Apply(const RelevancyChange& change, Author author) {
  std::visit(Overloaded{
                 [&](const relevancy::SetCaps& set) {
                   std::erase_if(caps_, [&](const auto& e) {
                     return e.author == author && e.value.group == set.group;
                   });
                   if (set.caps && IndexOf(set.group) < kMaxGroups) caps_.push_back({set, author});
                 },
                 [&](const relevancy::SetPriority& set) {
                   std::erase_if(priorities_, [&](const auto& e) {
                     return e.author == author && e.value.actor == set.actor;
                   });
                   if (set.priority) priorities_.push_back({set, author});
                   Limit(priorities_, WrittenBy(author), kMaxPriorities);
                 },
                 [&](const relevancy::PushOrigin& push) {
                   origins_.push_back({push.origin, author});
                   Limit(origins_, WrittenBy(author), kMaxOrigins);
                 },
                 [&](const relevancy::RemoveOrigin& remove) {
                   const auto newest = std::find_if(origins_.rbegin(), origins_.rend(), [&](const auto& e) {
                     return e.author == author && e.value == remove.origin;
                   });
                   if (newest != origins_.rend()) origins_.erase(std::next(newest).base());
                 },
             },
             change);
}

std::vector<std::pair<RelevancyChange, Author>> ViewRules::List() const {
  std::vector<std::pair<RelevancyChange, Author>> changes;
  changes.reserve(caps_.size() + priorities_.size() + origins_.size());
  for (const auto& [set, author] : caps_) changes.emplace_back(set, author);
  for (const auto& [set, author] : priorities_) changes.emplace_back(set, author);
  for (const auto& [origin, author] : origins_) changes.emplace_back(relevancy::PushOrigin{origin}, author);
  return changes;
}

Caps ViewRules::CapsOf(GroupId group, const GameTypes& game, const ViewSettings& settings) const {
  const Caps live = ToCaps(settings.foreground_cap, settings.midground_cap);
  const Caps usual = group == kProximityBased ? live : game.groups[IndexOf(group)].caps;

  // A client may always ask for as much as everyone gets.
  const auto bounded = [](int asked, int limit, int everyone) {
    return static_cast<uint16_t>(std::min(asked, std::max(limit, everyone)));
  };
  Caps caps = usual;
  for (const auto& [set, author] : caps_) {
    if (set.group != group) continue;
    const Caps wanted = set.caps.value_or(usual);
    if (author == Author::kServer) return wanted;
    caps = {bounded(wanted.foreground, settings.max_foreground_cap, usual.foreground),
            bounded(wanted.midground, settings.max_midground_cap, usual.midground)};
  }
  return caps;
}

void ViewRules::ListPriorities(const Frame& frame, const ViewSettings& settings,
                               std::vector<PriorityActor>& out) {
  std::erase_if(priorities_, [&](const auto& entry) { return !frame.Contains(entry.value.actor); });
  Limit(priorities_, WrittenBy(Author::kClient), static_cast<size_t>(settings.max_priorities));
  out.clear();
  for (const Author wanted : {Author::kServer, Author::kClient}) {
    for (const auto& [set, author] : priorities_) {
      if (author == wanted) out.push_back({set.actor.slot, set.priority.value_or(0)});
    }
  }
  for (const auto& [actor, priority] : frame.index.priorities) out.push_back({actor.slot, priority});
}

std::optional<Author> ViewRules::AuthorOfPriority(ActorId actor) const {
  std::optional<Author> found;
  for (const auto& [set, author] : priorities_) {
    if (set.actor == actor && found != Author::kServer) found = author;
  }
  return found;
}

std::optional<Vec3> ViewRules::FindOrigin(const Frame& frame, const ViewSettings& settings, PlayerId client) {
  if (origins_.empty()) return std::nullopt;
  std::erase_if(origins_, [&](const auto& entry) {
    const auto* actor = std::get_if<ActorId>(&entry.value);
    return actor != nullptr && !frame.Contains(*actor);
  });
  const auto is_bounded = [&](const Entry<Origin>& entry) {
    const auto* actor = std::get_if<ActorId>(&entry.value);
    return entry.author == Author::kClient &&
           (actor == nullptr || frame.columns.occupants[actor->slot].owner != client);
  };
  Limit(origins_, is_bounded, static_cast<size_t>(settings.max_origins));
  if (origins_.empty()) return std::nullopt;
  return std::visit(Overloaded{[&](ActorId actor) { return frame.poses[actor.slot].position; },
                               [](Vec3 point) { return point; }},
                    origins_.back().value);
}

message::ViewLimits ViewLimitsOf(const ViewSettings& settings) {
  return {ToCaps(settings.foreground_cap, settings.midground_cap),
          ToCaps(settings.max_foreground_cap, settings.max_midground_cap),
          static_cast<uint16_t>(settings.max_priorities), static_cast<uint16_t>(settings.max_origins)};
}

}  // namespace throng
