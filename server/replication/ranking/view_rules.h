// One view's own caps, priorities and origins: what its client asked for, and what the server ordered.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "common/game/relevancy.h"
#include "server/replication/encoding/coded_frame.h"
#include "server/replication/ranking/ranker.h"

namespace throng {

enum class Author : uint8_t { kClient, kServer };

// The server's caps and priorities come before the client's, and neither can remove the other's entries.
// The live limits apply when the rules are read, so lowering one takes effect at once.
class ViewRules {
 public:
  // Beyond these an author's oldest entry is forgotten. The settings may allow a client fewer.
  static constexpr size_t kMaxPriorities = 1024;
  static constexpr size_t kMaxOrigins = 64;

  void Apply(const RelevancyChange& change, Author author);
  // The changes that would make the same rules.
  std::vector<std::pair<RelevancyChange, Author>> List() const;

  Caps CapsOf(GroupId group, const GameTypes& game, const ViewSettings& settings) const;

  // Of living actors. The first entry for a slot is the one that counts.
  void ListPriorities(const Frame& frame, const ViewSettings& settings, std::vector<PriorityActor>& out);

  // Whose priority counts for the actor, if either has given it one.
  std::optional<Author> AuthorOfPriority(ActorId actor) const;

  // The top of the stack, if it has anything. The settings do not bound the client's own actors.
  std::optional<Vec3> FindOrigin(const Frame& frame, const ViewSettings& settings, PlayerId client);

 private:
  template <class T>
  struct Entry {
    T value;
    Author author{};
  };

  // Oldest first.
  std::vector<Entry<relevancy::SetCaps>> caps_;
  std::vector<Entry<relevancy::SetPriority>> priorities_;
  std::vector<Entry<Origin>> origins_;
};

// For the client, so that it can tell its caller of a request that these rules would ignore.
message::ViewLimits ViewLimitsOf(const ViewSettings& settings);

}  // namespace throng
