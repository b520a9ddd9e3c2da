#include "server/world/audiences.h"

#include <algorithm>
#include <utility>

namespace throng {

Result<> Audiences::Join(PlayerId player, const std::string& name) {
  std::vector<AudienceId>& joined = by_player_[player];
  if (const auto known = by_name_.find(name);
      known != by_name_.end() && std::ranges::count(joined, known->second) > 0)
    return {};
  if (joined.size() == kMaxOfPlayer)
    return Error{"a client is in at most " + std::to_string(kMaxOfPlayer) + " audiences"};
  const Result<AudienceId> id = Hold(name);
  if (!id) return id.GetError();
  joined.push_back(*id);
  std::vector<PlayerId>& members = audiences_[IndexOf(*id)].members;
  members.insert(std::ranges::lower_bound(members, player), player);
  NoteChange(*id);
  return {};
}

void Audiences::Leave(PlayerId player, const std::string& name) {
  const auto known = by_name_.find(name);
  const auto joined = by_player_.find(player);
  if (known != by_name_.end() && joined != by_player_.end() && std::erase(joined->second, known->second) > 0)
    Remove(player, known->second);
}

void Audiences::LeaveAll(PlayerId player) {
  const auto joined = by_player_.extract(player);
  if (!joined) return;
  for (const AudienceId id : joined.mapped()) Remove(player, id);
}

void Audiences::Remove(PlayerId player, AudienceId id) {
  std::vector<PlayerId>& members = audiences_[IndexOf(id)].members;
  members.erase(std::ranges::lower_bound(members, player));
  NoteChange(id);
  Release(id);
}

std::vector<std::string> Audiences::NamesOf(PlayerId player) const {
  std::vector<std::string> names;
  if (const auto joined = by_player_.find(player); joined != by_player_.end()) {
    for (const AudienceId id : joined->second) names.push_back(NameOf(id));
  }
  return names;
}

Result<AudienceId> Audiences::Hold(const std::string& name) {
  auto known = by_name_.find(name);
  if (known == by_name_.end()) {
    if (by_name_.size() == kMaxAudiences)
      return Error{"a game has at most " + std::to_string(kMaxAudiences) + " audiences at once"};
    if (free_.empty()) {
      free_.push_back(static_cast<AudienceId>(audiences_.size()));
      audiences_.emplace_back();
    }
    known = by_name_.emplace(name, free_.back()).first;
    audiences_[IndexOf(free_.back())].name = name;
    free_.pop_back();
  }
  ++audiences_[IndexOf(known->second)].holds;
  return known->second;
}

void Audiences::Release(AudienceId id) {
  if (id == kNoAudience || --audiences_[IndexOf(id)].holds > 0) return;
  by_name_.erase(std::exchange(audiences_[IndexOf(id)], {}).name);
  free_.push_back(id);
}

void Audiences::NoteChange(AudienceId id) {
  audiences_[IndexOf(id)].shared = nullptr;
  changed_.insert(id);
}

SharedMembers Audiences::MembersOf(AudienceId id) {
  Audience& audience = audiences_[IndexOf(id)];
  if (!audience.shared && !audience.members.empty())
    audience.shared = std::make_shared<const std::vector<PlayerId>>(audience.members);
  return audience.shared;
}

Column<SharedMembers> Audiences::Publish() {
  for (const AudienceId id : std::exchange(changed_, {})) published_.Edit(IndexOf(id)) = MembersOf(id);
  return published_.Publish();
}

}  // namespace throng
