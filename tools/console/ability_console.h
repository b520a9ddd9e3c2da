// The commands and events of `throng client` that are about abilities.
#pragma once

#include "client/client.h"
#include "tools/console/arguments.h"
#include "tools/report.h"

namespace throng {

class AbilityConsole {
 public:
  explicit AbilityConsole(Client& client) : client_(client) {}

  static std::span<const ConsoleCommand<AbilityConsole>> Commands();
  void Print(const ClientEvent& event) const;

  // The fields that `get` has of them.
  Json Describe(ActorId actor) const;

 private:
  Result<> Execute(Arguments& arguments);
  Result<> Request(Arguments& arguments);
  Result<> Deactivate(Arguments& arguments);
  Result<> Equip(Arguments& arguments);
  Result<> Use(Arguments& arguments);

  template <Result<> (Client::*Call)(AbilityId)>
  Result<> OnAbility(Arguments& arguments);

  Result<Cast> ParseCast(Arguments& arguments) const;
  Result<TargetHandle> ParseTarget(Arguments arguments) const;
  Result<AbilityId> ParseAbility(std::string_view word) const;
  Result<> ReportRefusal(AbilityId ability, const Result<Verdict>& verdict) const;
  void PrintAbility(const char* event, AbilityId ability, const Json& more = Json::object()) const;

  Client& client_;
};

}  // namespace throng
