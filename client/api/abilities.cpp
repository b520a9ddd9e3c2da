// The C API's abilities, items and montages, which are all the pawn's.
#include "client/api/handle.h"
#include "common/abilities/validation.h"

namespace throng::api {
namespace {

Client& ReadyClientOf(const throng_client* client) {
  return WithPawn(PlayingClientOf(client, ClientState::kReady));
}

throng_status WithAbility(const throng_client* client, const char* name, const auto& use) {
  return Guarded([&] {
    Client& own = ReadyClientOf(client);
    if (name != nullptr) return use(own, Named<AbilityId>(own.Game().abilities, name, "ability"));
    const AbilityComponent* component = own.GetAbilityComponent(own.Pawn());
    const std::optional<AbilityId> equipped =
        component != nullptr ? component->EquippedAbility() : std::nullopt;
    if (!equipped) throw Failure(THRONG_ERROR_NOT_FOUND, "no item with an ability is equipped");
    return use(own, *equipped);
  });
}

Record ImportParameters(const Client& client, AbilityId ability, const throng_value* parameters) {
  Value adapted = Adapt(ImportRecord(parameters), client.Game().Ability(ability).parameters);
  return std::get<Record>(std::move(adapted));
}

double NumberOption(const NamedValue& option, double max) {
  const auto* whole = std::get_if<int64_t>(&option.value);
  const auto* real = std::get_if<double>(&option.value);
  double number = whole != nullptr ? static_cast<double>(*whole) : -1;
  if (real != nullptr) number = *real;
  if (number >= 0 && number <= max) return number;
  throw Failure(THRONG_ERROR_INVALID, option.name + " must be a number from 0 to " + FormatNumber(max));
}

MontagePlay ImportPlay(const GameDefinition& game, const char* montage, const throng_value* options) {
  MontagePlay play{Named<MontageId>(game.montages, montage, "montage")};
  for (const NamedValue& option : ImportRecord(options)) {
    const auto* text = std::get_if<std::string>(&option.value);
    const auto* flag = std::get_if<bool>(&option.value);
    if (option.name == "Rate") {
      play.rate = ToScale(NumberOption(option, FromScale(kMaxScale)));
    } else if (option.name == "RootMotionScale") {
      play.root_motion_scale = ToScale(NumberOption(option, FromScale(kMaxScale)));
    } else if (option.name == "StartTime") {
      play.start_step = StepsOf(NumberOption(option, 1.0 * kMaxMontageSteps / kFramesPerSecond));
    } else if (option.name == "StartSection" && text != nullptr) {
      play.start_section = Named<SectionIndex>(game.Montage(play.montage).sections, text->c_str(), "section");
    } else if (option.name == "StopWhenAbilityEnds" && flag != nullptr) {
      play.stop_when_ability_ends = *flag;
    } else {
      throw Failure(THRONG_ERROR_INVALID,
                    "there is no option " + Quote(option.name) + " with a value of that kind");
    }
  }
  return play;
}

}  // namespace

extern "C" {

THRONG_API throng_status throng_ability_execute(throng_client* client, const char* ability,
                                                const throng_target* target, const throng_value* parameters,
                                                throng_execution* execution) {
  if (execution != nullptr) *execution = 0;
  return WithAbility(client, ability, [&](Client& own, AbilityId id) {
    const throng_execution before = client->events.LastPredicted();
    const Verdict verdict =
        Must(own.ConfirmExecute(id, ImportTarget(target), ImportParameters(own, id, parameters)));
    if (verdict != Verdict::kAccepted && verdict != Verdict::kBuffered)
      throw Failure(THRONG_ERROR_REFUSED, std::string(NameOf(verdict)));
    if (execution != nullptr && client->events.LastPredicted() != before)
      *execution = client->events.LastPredicted();
  });
}

THRONG_API throng_status throng_ability_request(throng_client* client, const char* ability,
                                                const throng_target* target, const throng_value* parameters) {
  return WithAbility(client, ability, [&](Client& own, AbilityId id) {
    Must(own.RequestAbility(id, ImportTarget(target), ImportParameters(own, id, parameters)));
  });
}

THRONG_API throng_status throng_ability_activate(throng_client* client, const char* ability) {
  return WithAbility(client, ability, [](Client& own, AbilityId id) { Must(own.ActivateAbility(id)); });
}

THRONG_API throng_status throng_ability_deactivate(throng_client* client, const char* ability) {
  return WithAbility(client, ability, [](Client& own, AbilityId id) { own.DeactivateAbility(id); });
}

THRONG_API throng_status throng_ability_release(throng_client* client, const char* ability) {
  return WithAbility(client, ability, [](Client& own, AbilityId id) { Must(own.ReleaseAbility(id)); });
}

THRONG_API throng_status throng_ability_cancel(throng_client* client, const char* ability) {
  return WithAbility(client, ability, [](Client& own, AbilityId id) { Must(own.CancelAbility(id)); });
}

THRONG_API throng_status throng_ability_get_cooldown(const throng_client* client, const char* ability,
                                                     double* seconds_left) {
  return WithAbility(client, ability, [&](const Client& own, AbilityId id) {
    *Given(seconds_left, "the place for the time") = ToSeconds(own.GetCooldownLeft(id));
  });
}

THRONG_API throng_status throng_execution_play_montage(throng_client* client, throng_execution execution,
                                                       const char* montage, const throng_value* options) {
  return Guarded([&] {
    const MontagePlay play = ImportPlay(ReadyClientOf(client).Game(), montage, options);
    Execution* running = client->events.FindExecution(execution);
    if (running == nullptr) throw Failure(THRONG_ERROR_NOT_FOUND, "the execution has ended");
    Must(running->PlayMontageAndWait(play));
  });
}

THRONG_API throng_status throng_pawn_equip(throng_client* client, uint32_t slot) {
  return Guarded([&] { Must(ReadyClientOf(client).Equip(slot)); });
}

THRONG_API throng_status throng_pawn_jump_to_section(throng_client* client, const char* section) {
  return Guarded([&] { Must(ReadyClientOf(client).JumpToSection(Given(section, "the section"))); });
}

THRONG_API throng_status throng_pawn_set_next_section(throng_client* client, const char* section) {
  return Guarded([&] { Must(ReadyClientOf(client).SetNextSection(Given(section, "the section"))); });
}

}  // extern "C"
}  // namespace throng::api
