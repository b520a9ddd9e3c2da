#include "tools/console/ability_console.h"

#include <array>

#include "common/base/overloaded.h"
#include "tools/console/json_value.h"

namespace throng {
namespace {

Json PointsToJson(const std::vector<Vec3>& points) {
  Json list = Json::array();
  for (const Vec3 point : points) list.push_back(ToJson(point));
  return list;
}

// Only what the ability has.
Json DetailsOf(const on::AbilityExecuted& executed) {
  const auto& [actors, locations, directions] = executed.target;
  Json details{{"actor", executed.actor.Packed()}};
  if (!actors.empty()) details["targets"] = ValueToJson(List(actors.begin(), actors.end()));
  if (!locations.empty()) details["locations"] = PointsToJson(locations);
  if (!directions.empty()) details["directions"] = PointsToJson(directions);
  if (!executed.parameters.empty()) details["parameters"] = ValueToJson(executed.parameters);
  return details;
}

}  // namespace

template <Result<> (Client::*Call)(AbilityId)>
Result<> AbilityConsole::OnAbility(Arguments& arguments) {
  const Result<AbilityId> ability = ParseAbility(arguments.Word());
  return ability ? (client_.*Call)(*ability) : ability.GetError();
}

std::span<const ConsoleCommand<AbilityConsole>> AbilityConsole::Commands() {
  static constexpr auto kCommands = std::to_array<ConsoleCommand<AbilityConsole>>({
      {"execute", "execute ABILITY [ACTOR|X Y Z] [JSON-OBJECT]", 1, SIZE_MAX, &AbilityConsole::Execute},
      {"request", "request ABILITY [ACTOR|X Y Z] [JSON-OBJECT]", 1, SIZE_MAX, &AbilityConsole::Request},
      {"activate", "activate ABILITY", 1, 1, &AbilityConsole::OnAbility<&Client::ActivateAbility>},
      {"deactivate", "deactivate ABILITY", 1, 1, &AbilityConsole::Deactivate},
      {"release", "release ABILITY", 1, 1, &AbilityConsole::OnAbility<&Client::ReleaseAbility>},
      {"cancel", "cancel ABILITY", 1, 1, &AbilityConsole::OnAbility<&Client::CancelAbility>},
      {"equip", "equip SLOT", 1, 1, &AbilityConsole::Equip},
      {"use", "use [ACTOR|X Y Z]", 0, 3, &AbilityConsole::Use},
  });
  return kCommands;
}

// This client has no hooks of its own, so a confirm is all that an execution is.
Result<> AbilityConsole::Execute(Arguments& arguments) {
  const Result<Cast> cast = ParseCast(arguments);
  if (!cast) return cast.GetError();
  return ReportRefusal(cast->ability, client_.ConfirmExecute(cast->ability, cast->target, cast->parameters));
}

Result<> AbilityConsole::Request(Arguments& arguments) {
  const Result<Cast> cast = ParseCast(arguments);
  return cast ? client_.RequestAbility(cast->ability, cast->target, cast->parameters) : cast.GetError();
}

Result<> AbilityConsole::Deactivate(Arguments& arguments) {
  const Result<AbilityId> ability = ParseAbility(arguments.Word());
  if (!ability) return ability.GetError();
  client_.DeactivateAbility(*ability);
  return {};
}

Result<> AbilityConsole::Equip(Arguments& arguments) {
  const Result<uint16_t> slot = arguments.SmallInteger();
  return slot ? client_.Equip(*slot) : slot.GetError();
}

Result<> AbilityConsole::Use(Arguments& arguments) {
  const Result<TargetHandle> target = ParseTarget(arguments);
  if (!target) return target.GetError();
  const Result<Verdict> verdict = client_.UseEquipped(*target);
  if (!verdict) return verdict.GetError();
  return ReportRefusal(client_.GetAbilityComponent(client_.Pawn())->EquippedAbility().value_or(AbilityId{}),
                       verdict);
}

Result<Cast> AbilityConsole::ParseCast(Arguments& arguments) const {
  const Result<AbilityId> ability = ParseAbility(arguments.Word());
  if (!ability) return ability.GetError();
  const std::string_view rest = arguments.Rest();
  const size_t brace = std::min(rest.find('{'), rest.size());
  const Result<TargetHandle> target = ParseTarget(Arguments(rest.substr(0, brace)));
  if (!target) return target.GetError();
  const Result<Json> json = brace < rest.size() ? ParseJson(rest.substr(brace)) : Json::object();
  if (!json) return json.GetError();
  const Result<Value> parameters = ValueFromJson(*json, client_.Game().Ability(*ability).parameters, client_);
  if (!parameters) return parameters.GetError();
  return Cast{client_.Pawn(), *ability, *target, std::get<Record>(*parameters)};
}

Result<TargetHandle> AbilityConsole::ParseTarget(Arguments arguments) const {
  if (arguments.Count() == 0) return TargetHandle{};
  if (arguments.Count() == 1) {
    const Result<const Actor*> actor = FindActor(client_, arguments.Word());
    if (!actor) return actor.GetError();
    return TargetHandle::OfActor((*actor)->id);
  }
  if (arguments.Count() != 3) return Error{"a target is an ACTOR or X Y Z"};
  const Result<Vec3> point = arguments.Point();
  if (!point) return point.GetError();
  return TargetHandle::OfLocation(*point);
}

Result<AbilityId> AbilityConsole::ParseAbility(std::string_view word) const {
  if (const std::optional<AbilityId> ability = client_.Game().FindAbility(word)) return *ability;
  return Error{"the game has no ability " + Quote(word)};
}

Result<> AbilityConsole::ReportRefusal(AbilityId ability, const Result<Verdict>& verdict) const {
  if (!verdict) return verdict.GetError();
  if (*verdict == Verdict::kBuffered) {
    PrintAbility("ability_buffered", ability);
  } else if (*verdict != Verdict::kAccepted) {
    PrintAbility("ability_refused", ability, {{"reason", NameOf(*verdict)}});
  }
  return {};
}

void AbilityConsole::PrintAbility(const char* event, AbilityId ability, const Json& more) const {
  Json line{{"event", event}, {"ability", client_.Game().Ability(ability).name}};
  line.update(more);
  PrintJson(line);
}

void AbilityConsole::Print(const ClientEvent& event) const {
  std::visit(Overloaded{[&](const on::AbilityJudged& e) {
                          if (e.verdict == Verdict::kAccepted)
                            return PrintAbility("ability_accepted", e.ability);
                          PrintAbility("ability_rejected", e.ability, {{"reason", NameOf(e.verdict)}});
                        },
                        [&](const on::AbilityExecuted& e) {
                          PrintAbility("ability_remote", e.ability, DetailsOf(e));
                        },
                        [&](const on::AbilityGrantChanged& e) {
                          PrintAbility(e.granted ? "ability_granted" : "ability_lost", e.ability,
                                       {{"actor", e.actor.Packed()}});
                        },
                        [&](const on::AimingChanged& e) {
                          PrintAbility(e.active ? "ability_activated" : "ability_deactivated", e.ability);
                        },
                        [&](const on::Cue& e) {
                          PrintJson({{"event", "cue"},
                                     {"actor", e.actor.Packed()},
                                     {"cue", client_.Game().Effect(e.effect).cue},
                                     {"source", ValueToJson(e.source)}});
                        },
                        [](const auto& /*other*/) {}},
             event);
}

Json AbilityConsole::Describe(ActorId actor) const {
  const GameDefinition& game = client_.Game();
  Json fields{{"attributes", Json::object()}, {"tags", Json::array()}};
  for (size_t i = 0; i < game.attributes.size(); ++i) {
    if (const std::optional<double> value = client_.GetAttribute(actor, static_cast<AttributeId>(i)))
      fields["attributes"][game.attributes[i].name] = *value;
  }
  const TagSet tags = client_.GetTags(actor).value_or(TagSet{});
  for (size_t i = 0; i < game.tags.size(); ++i) {
    if (tags[i]) fields["tags"].push_back(game.tags[i].name);
  }
  const AbilityComponent* component = client_.GetAbilityComponent(actor);
  if (component == nullptr || actor != client_.Pawn()) return fields;

  fields.update(
      {{"cooldowns", Json::object()}, {"items", Json::array()}, {"equipped", component->State().equipped}});
  for (size_t i = 0; i < game.abilities.size(); ++i) {
    const auto ability = static_cast<AbilityId>(i);
    if (component->IsGranted(ability))
      fields["cooldowns"][game.abilities[i].name] = Round(ToSeconds(client_.GetCooldownLeft(ability)), 3);
  }
  for (const std::optional<ItemId> item : component->State().items)
    fields["items"].push_back(item ? Json(game.Item(*item).name) : Json());
  return fields;
}

}  // namespace throng
