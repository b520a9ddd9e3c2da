// Prints the changes to the actors that `throng client` was asked to watch.
#pragma once

#include <map>

#include "client/client.h"
#include "tools/report.h"

namespace throng {

class Watcher {
 public:
  explicit Watcher(const Client& client) : client_(client) {}

  void Watch(const Actor& actor) { types_[actor.id] = actor.type; }
  void WatchAll(bool all);
  bool IsWatched(ActorId actor) const { return types_.contains(actor); }
  void Print(const ClientEvent& event);

 private:
  const std::string& NameOf(ActorId actor, PropertyId property) const;

  const Client& client_;
  bool all_ = false;
  std::map<ActorId, TypeId> types_;  // of the watched, which may be gone by the time their events are read
};

}  // namespace throng
