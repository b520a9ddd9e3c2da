// The commands and events of `throng client` that are about montages.
#pragma once

#include "client/client.h"
#include "tools/console/arguments.h"
#include "tools/report.h"

namespace throng {

class MontageConsole {
 public:
  explicit MontageConsole(Client& client) : client_(client) {}

  static std::span<const ConsoleCommand<MontageConsole>> Commands();

  // A play's start is printed for any actor, and its course only for one that `is_watched`.
  void Print(const ClientEvent& event, const std::function<bool(ActorId)>& is_watched) const;

  // What the actor is playing, or null.
  Json Describe(ActorId actor) const;

 private:
  Result<> ChooseSection(Arguments& arguments);
  Json Describe(const MontageState& state) const;

  Client& client_;
};

}  // namespace throng
