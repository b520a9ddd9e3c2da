#include "tools/console/montage_console.h"

#include <array>

#include "client/animation/montage_parts.h"
#include "common/base/overloaded.h"
#include "tools/console/json_value.h"

namespace throng {

std::span<const ConsoleCommand<MontageConsole>> MontageConsole::Commands() {
  static constexpr auto kCommands = std::to_array<ConsoleCommand<MontageConsole>>({
      {"section", "section jump|next SECTION", 2, 2, &MontageConsole::ChooseSection},
  });
  return kCommands;
}

Result<> MontageConsole::ChooseSection(Arguments& arguments) {
  const std::string_view verb = arguments.Word();
  if (verb == "jump") return client_.JumpToSection(arguments.Word());
  if (verb == "next") return client_.SetNextSection(arguments.Word());
  return Error{"section takes jump or next, not " + Quote(verb)};
}

void MontageConsole::Print(const ClientEvent& event, const std::function<bool(ActorId)>& is_watched) const {
  const GameDefinition& game = client_.Game();
  std::visit(
      Overloaded{
          [&](const on::MontageStarted& e) {
            PrintActorEvent("montage_started", e.actor, Describe(e.state));
          },
          [&](const on::MontageMissed& e) {
            PrintActorEvent(
                "montage_missed", e.actor,
                {{"montage", e.montage ? Json(game.Montage(*e.montage).name) : Json()}, {"play", e.play}});
          },
          [&](const on::MontageSectionChanged& e) {
            if (is_watched(e.actor)) PrintActorEvent("montage_section", e.actor, Describe(e.state));
          },
          [&](const on::MontageActionFired& e) {
            const MontageDefinition& montage = game.Montage(e.montage);
            const MontageAction& action = ActionOf(game, e);
            if (is_watched(e.actor) && !action.name.empty())
              PrintActorEvent("montage_action", e.actor, {{"montage", montage.name}, {"name", action.name}});
          },
          [&](const on::MontageEnded& e) {
            if (!is_watched(e.actor)) return;
            PrintActorEvent(
                "montage_ended", e.actor,
                {{"montage", game.Montage(e.montage).name}, {"play", e.play}, {"completed", e.completed}});
          },
          [](const auto& /*other*/) {}},
      event);
}

Json MontageConsole::Describe(ActorId actor) const {
  const std::optional<MontageState> state = client_.GetMontage(actor);
  return state ? Describe(*state) : Json();
}

Json MontageConsole::Describe(const MontageState& state) const {
  const MontageDefinition& montage = client_.Game().Montage(state.montage);
  return {{"montage", montage.name},
          {"play", state.play},
          {"section", SectionOf(client_.Game(), state, state.section).name},
          {"position", Round(state.position, 3)}};
}

}  // namespace throng
