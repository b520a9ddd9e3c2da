// The named sets of players, such as teams and parties, that actors can address.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "common/base/result.h"
#include "server/frame/frame.h"

namespace throng {

class Audiences {
 public:
  static constexpr size_t kMaxAudiences = UINT16_MAX - 1;
  static constexpr size_t kMaxOfPlayer = 64;

  Result<> Join(PlayerId player, const std::string& name);
  void Leave(PlayerId player, const std::string& name);
  void LeaveAll(PlayerId player);
  std::vector<std::string> NamesOf(PlayerId player) const;

  // For an actor. An audience exists while it has a member or an actor.
  Result<AudienceId> Hold(const std::string& name);
  void Release(AudienceId id);
  const std::string& NameOf(AudienceId id) const { return audiences_[IndexOf(id)].name; }

  // As it is now: later changes leave the list alone.
  SharedMembers MembersOf(AudienceId id);
  Column<SharedMembers> Publish();

 private:
  struct Audience {
    std::string name;
    std::vector<PlayerId> members;  // in order
    size_t holds = 0;               // one for each member and actor
    SharedMembers shared;           // a copy of the members, once one has been asked for
  };

  void Remove(PlayerId player, AudienceId id);
  void NoteChange(AudienceId id);

  std::vector<Audience> audiences_{1};  // by AudienceId
  std::map<std::string, AudienceId> by_name_;
  std::vector<AudienceId> free_;
  std::map<PlayerId, std::vector<AudienceId>> by_player_;
  std::set<AudienceId> changed_;
  LiveColumn<SharedMembers> published_;
};

}  // namespace throng
