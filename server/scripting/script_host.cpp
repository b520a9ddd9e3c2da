#include "server/scripting/script_host.h"

#include <algorithm>
#include <array>

#include "common/base/inline_vector.h"
#include "server/scripting/context.h"
#include "server/scripting/player_scripts.h"
#include "server/scripting/sandbox/safe_library.h"
#include "server/scripting/values/json_shapes.h"
#include "server/scripting/values/targets.h"
#include "server/scripting/values/values.h"
#include "server/scripting/values/vector.h"

namespace throng {
namespace {

constexpr auto kHookNames = std::to_array<std::string_view>({"OnStart",
                                                             "CanJoin",
                                                             "ChoosePawn",
                                                             "OnJoin",
                                                             "OnSuspend",
                                                             "OnResume",
                                                             "OnLeave",
                                                             "OnSettingChanged",
                                                             "OnBeginPlay",
                                                             "OnEndPlay",
                                                             "OnTick",
                                                             "OnOwnerWrite",
                                                             "ChooseComponents",
                                                             "OnAttributeChanged",
                                                             "OnTagChanged",
                                                             "CanExecute",
                                                             "HandleExecute",
                                                             "ExecuteRemote",
                                                             "OnEnd",
                                                             "OnMontageEvent",
                                                             "OnHit",
                                                             "OnImpact",
                                                             "OnEnter",
                                                             "OnExit",
                                                             "OnMoveEnd",
                                                             "OnFall",
                                                             "OnMessage",
                                                             "OnShutdown"});
constexpr std::array<const char*, 3> kEndReasonNames{"destroyed", "owner_left", "map_unloaded"};

// So that the navmesh is there by the time that a script first asks.
bool MentionsPaths(const std::string& source) {
  return source.find("MoveTo") != std::string::npos || source.find("FindPath") != std::string::npos;
}

// "Weapon.Fire" is "Fire" of that component.
std::pair<size_t, std::string_view> SplitMember(const ActorType& type, std::string_view name) {
  const size_t dot = name.find('.');
  if (dot == std::string_view::npos) return {0, name};
  return {FindByName<size_t>(type.components, name.substr(0, dot)).value_or(0) + 1, name.substr(dot + 1)};
}

// The type's own properties as they will be, and the components' values as they were given.
Record CompleteValues(const ActorType& type, Record values) {
  for (const PropertyDefinition& property : type.properties) {
    if (SplitMember(type, property.name).first != 0) continue;
    Value* given = FindField(values, property.name);
    if (given == nullptr) {
      values.push_back({property.name, Load(property, property.initial)});
    } else if (const Result<Packed> packed = Store(property, *given)) {
      *given = Load(property, *packed);
    }
  }
  return values;
}

// Of an array: the elements that were overwritten or removed, by index.
void PushOldValue(lua_State* lua, const PropertyDefinition& property, const Edit& undo) {
  if (!property.IsArray()) return PushValue(lua, Load(property, undo.elements.at(0)));
  lua_newtable(lua);
  for (const auto& [index, packed] : undo.elements) {
    PushValue(lua, Load(ElementOf(property), packed), true);
    lua_rawseti(lua, -2, index + 1);
  }
}

}  // namespace

class ScriptHost::Dispatcher {
 public:
  Dispatcher(const GameContent& content, World& world, Simulation& simulation, ScriptOptions options,
             uint64_t seed)
      : context_{content, world, simulation, std::move(options)} {
    lua_State* lua = context_.sandbox.State();
    *static_cast<ScriptContext**>(lua_getextraspace(lua)) = &context_;
    OpenSafeLibrary(lua, seed);
    lua_register(lua, "require", Modules::Require);
    for (const auto open :
         {OpenVector, OpenJsonShapes, Timers::Open, OpenActorApi, OpenClientApi, OpenWorldApi, OpenAbilityApi,
          OpenAudienceApi, OpenLevelApi, OpenMontageApi, OpenMovementApi, OpenPathApi, OpenTargets,
          AbilityScripts::Open, BackendRequests::Open})
      open(lua);
    context_.declares_method_names = DeclaresMethodNames(lua);
    context_.sandbox.on_return = [this] {
      if (context_.views.HasGapped()) CloseGaps(context_, context_.views.TakeGapped());
      context_.views.DropAliases();
      if (!context_.elements.empty()) context_.elements.clear();
    };
  }

  ScriptContext& Context() { return context_; }

  Result<> Load(const ScriptSources& sources) {
    Result<Modules> other = Modules::Compile(context_.sandbox, sources);
    if (!other) return Error{Printable(other.GetError().message, Invoker::kMaxErrorBytes)};
    std::swap(context_.modules, *other);
    context_.loading = true;
    const Result<> loaded = RunScripts();
    context_.loading = false;
    if (!loaded) {
      std::swap(context_.modules, *other);
      return Error{Printable(loaded.GetError().message, Invoker::kMaxErrorBytes) +
                   DescribeTraceback(context_.sandbox.TakeTraceback())};
    }
    for (const Playing& playing : playing_) FindTickers(playing.actor);
    invoker_.ForgetErrors();
    if (context_.sandbox.Timer().HasStopwatch()) context_.sandbox.GetProfile().Restart(sources);
    if (std::ranges::any_of(sources, [](const auto& source) { return MentionsPaths(source.second); }))
      context_.simulation.GetNavigation().Enable();
    context_.abilities.Install();
    Install(context_.simulation.GetHooks());
    return {};
  }

  void CallGame(std::string_view hook, const Sandbox::StackAccess& push_arguments = {}) {
    invoker_.Call(context_.content.game_script, hook, [&](lua_State* lua) {
      context_.game.Push(lua);
      if (push_arguments) push_arguments(lua);
    });
  }

 private:
  Result<> RunScripts() {
    std::set<std::string> paths{context_.content.game_script};
    for (const TypeScripts& scripts : context_.content.type_scripts) {
      paths.insert(scripts.own);
      paths.insert(scripts.components.begin(), scripts.components.end());
    }
    paths.insert(context_.content.ability_scripts.begin(), context_.content.ability_scripts.end());
    paths.erase("");
    for (const std::string& path : paths) {
      if (Result<> ran = context_.modules.Run(context_.sandbox, path); !ran) return ran;
      WarnOfMisspeltHooks(path);
    }
    context_.modules.IndexTypes(context_.content.type_scripts);
    const std::vector<ActorType>& types = context_.world.Game().types;
    for (size_t i = 0; i < types.size(); ++i) {
      for (const RpcDefinition& rpc : types[i].rpcs) {
        const auto [part, name] = SplitMember(types[i], rpc.name);
        const std::string& path = context_.ScriptOf(static_cast<TypeId>(i), part);
        if (rpc.kind != RpcKind::kServer || invoker_.Has(path, name)) continue;
        const std::string subject = "the Server RPC " + rpc.name + " of " + types[i].name;
        return Error{path.empty() ? subject + " needs a Script to handle it"
                                  : path + ": " + subject + " needs a function " + std::string(name)};
      }
    }
    return {};
  }

  void WarnOfMisspeltHooks(const std::string& path) const {
    lua_State* lua = context_.sandbox.State();
    context_.modules.ScriptAt(path)->Push(lua);
    for (lua_pushnil(lua); lua_next(lua, -2) != 0; lua_pop(lua, 1)) {
      const std::string key(TextAt(lua, -2));
      for (const std::string_view hook : kHookNames) {
        if (key != hook &&
            (Fold(key) == Fold(hook) || (Fold("On" + key) == Fold(hook) && hook.ends_with("Play"))))
          context_.options.log(Severity::kWarning,
                               path + ": " + key + " is no hook; did you mean " + std::string(hook) + "?");
      }
    }
    lua_pop(lua, 1);
  }

  void Install(Hooks& hooks) {
    players_.Install(hooks);
    hooks.choose_components = std::bind_front(&Dispatcher::ChooseComponents, this);
    hooks.begin_play = std::bind_front(&Dispatcher::BeginPlay, this);
    hooks.end_play = std::bind_front(&Dispatcher::EndPlay, this);
    hooks.review_write = std::bind_front(&Dispatcher::ReviewWrite, this);
    hooks.call = std::bind_front(&Dispatcher::HandleRpc, this);
    hooks.attribute_changed = [this](ActorId actor, AttributeId attribute, Amount old, ActorId source) {
      CallEachPart(actor, "OnAttributeChanged", [&](lua_State* lua) {
        PushText(lua, context_.world.Game().Attribute(attribute).name);
        lua_pushnumber(lua, FromAmount(old));
        context_.objects.PushActor(lua, source);
      });
    };
    hooks.tag_changed = [this](ActorId actor, TagId tag, bool present) {
      CallEachPart(actor, "OnTagChanged", [&](lua_State* lua) {
        PushText(lua, context_.world.Game().tags[IndexOf(tag)].name);
        GiveFlag(lua, present);
      });
    };
    hooks.montage_event = [this](ActorId actor, const std::string& name, const std::string& montage) {
      CallEachPart(actor, "OnMontageEvent", [&](lua_State* lua) {
        PushText(lua, name);
        PushText(lua, montage);
      });
    };
    hooks.impact = [this](ActorId actor, const RayHit& hit, ActorId source) {
      CallEachPart(actor, "OnImpact", [&](lua_State* lua) {
        PushHit(lua, hit);
        context_.objects.PushActor(lua, source);
      });
    };
    hooks.trigger = [this](ActorId trigger, ActorId actor, bool enters) {
      CallEachPart(trigger, enters ? "OnEnter" : "OnExit",
                   [&](lua_State* lua) { context_.objects.PushActor(lua, actor); });
    };
    hooks.move_end = [this](ActorId actor, bool has_arrived) {
      CallEachPart(actor, "OnMoveEnd", [&](lua_State* lua) { GiveFlag(lua, has_arrived); });
    };
    hooks.fall = [this](ActorId actor) { CallEachPart(actor, "OnFall", {}); };
    hooks.judge_hit = std::bind_front(&Dispatcher::JudgeHit, this);
    hooks.tick = std::bind_front(&Dispatcher::Tick, this);
    hooks.scheduler.work_done = [this] { return context_.sandbox.BudgetsSpent(); };
    hooks.scheduler.stopwatch = context_.options.stopwatch;
  }

  bool CallPart(ActorId actor, size_t part, std::string_view function,
                const Sandbox::StackAccess& push_arguments = {}, const Sandbox::StackAccess& take = {}) {
    if (!context_.world.Contains(actor)) return true;
    const auto push = [&](lua_State* lua) {
      context_.objects.PushActor(lua, actor, part);
      if (push_arguments) push_arguments(lua);
    };
    return invoker_.Call(context_.modules.ScriptOf(context_.world.TypeIdOf(actor), part), function,
                         std::ref(push), take);
  }

  void CallEachPart(ActorId actor, std::string_view hook, const Sandbox::StackAccess& push_arguments) {
    for (size_t part = 0; IsPlaying(actor) && part < PartCount(actor); ++part)
      CallPart(actor, part, hook, push_arguments);
  }

  // Each part of the target may scale the damage, or stop the hit. One that fails changes nothing.
  std::optional<Amount> JudgeHit(const Hit& hit) {
    Amount power = hit.power;
    for (size_t part = 0; IsPlaying(hit.target) && part < PartCount(hit.target); ++part) {
      const std::string& path = context_.ScriptOf(context_.world.TypeIdOf(hit.target), part);
      bool lands = true;
      double factor = 1;
      const auto push = [&](lua_State* lua) {
        PushValue(lua, Record{{"Attacker", hit.attacker},
                              {"Attack", hit.attack->name},
                              {"Kind", std::string(kAttackKindNames[IndexOf(hit.attack->kind)])},
                              {"Power", FromAmount(power)}});
      };
      CallPart(hit.target, part, "OnHit", push, [&](lua_State* lua) {
        lua_settop(lua, 1);
        lands = !lua_isboolean(lua, 1) || lua_toboolean(lua, 1) != 0;
        if (!lua_isnil(lua, 1) && !lua_isboolean(lua, 1))
          factor = lua_type(lua, 1) == LUA_TNUMBER ? lua_tonumber(lua, 1) : -1;
      });
      if (!lands) return std::nullopt;
      if (factor >= 0 && factor <= FromAmount(kMaxFactor)) {
        power = std::min(Times(power, ToAmount(factor)), kMaxFactor);
      } else {
        invoker_.Report(Error{path + ": the answer must be nothing, false, or a number from 0 to 1000"},
                        "OnHit");
      }
    }
    return power;
  }

  // A hook that fails leaves the defaults.
  TypeId ChooseComponents(TypeId type, const Record& values) {
    const GameDefinition& game = context_.world.Game();
    const std::string& path = context_.ScriptOf(type, 0);
    Result<Value> answer = Value{ActorId{}};
    invoker_.Call(
        path, "ChooseComponents",
        [&](lua_State* lua) {
          context_.modules.ScriptAt(path)->Push(lua);
          PushValue(lua, CompleteValues(game.Type(type), values));
        },
        [&](lua_State* lua) {
          lua_settop(lua, 1);
          answer = ToValue(lua, 1);
        });
    if (answer && (*answer == Value{ActorId{}} || *answer == Value{List{}})) return type;
    const Record* choices = answer ? std::get_if<Record>(&*answer) : nullptr;
    const Result<TypeId> chosen = choices != nullptr
                                      ? FindVariant(game, type, *choices)
                                      : Error{"the answer must be a table such as { Weapon = \"Bow\" }"};
    if (chosen) return *chosen;
    invoker_.Report(Error{path + ": " + chosen.GetError().message}, "ChooseComponents");
    return type;
  }

  bool IsPlaying(ActorId actor) const {
    return actor && actor.slot < playing_.size() && playing_[actor.slot].actor == actor;
  }
  size_t PartCount(ActorId actor) const { return context_.world.TypeOf(actor).components.size() + 1; }

  // Components begin before their actor, and end after it.
  void BeginPlay(ActorId actor) {
    const size_t parts = PartCount(actor);
    bool scripted = false;
    for (size_t part = 0; part < parts; ++part)
      scripted |= !context_.ScriptOf(context_.world.TypeIdOf(actor), part).empty();
    if (!scripted) return;
    if (actor.slot >= playing_.size()) playing_.resize(actor.slot + 1U);
    playing_[actor.slot].actor = actor;
    FindTickers(actor);
    for (size_t part = 1; part <= parts; ++part) CallPart(actor, part % parts, "OnBeginPlay");
  }

  void EndPlay(ActorId actor, EndReason reason) {
    if (IsPlaying(actor)) {
      playing_[actor.slot] = {};
      for (size_t part = 0; part < PartCount(actor); ++part) {
        CallPart(actor, part, "OnEndPlay",
                 [&](lua_State* lua) { lua_pushstring(lua, kEndReasonNames[IndexOf(reason)]); });
      }
    }
    const Sandbox::Unmetered unmetered(context_.sandbox);
    context_.simulation.GetCalls().SendAllQueued(actor);
    context_.timers.CancelAllOf(actor);
    context_.views.DetachAll(context_.sandbox.State(), actor);
    ForgetInMaps(context_, actor);
    context_.objects.Forget(actor);
  }

  bool ReviewWrite(ActorId actor, PropertyId id, const Edit& undo) {
    const PropertyDefinition& property = context_.world.TypeOf(actor).Property(id);
    const auto member = SplitMember(context_.world.TypeOf(actor), property.name);
    context_.views.DetachOverwritten(context_.sandbox.State(), {actor, id}, undo);
    const bool stands = CallPart(actor, member.first, "OnOwnerWrite", [&](lua_State* lua) {
      PushText(lua, member.second);
      PushOldValue(lua, property, undo);
    });
    if (!stands && context_.world.Contains(actor))
      context_.views.DetachBefore(context_.sandbox.State(), {actor, id}, undo);
    return stands;
  }

  void HandleRpc(ActorId actor, RpcId rpc, PlayerId caller, const List& arguments) {
    const ActorType& type = context_.world.TypeOf(actor);
    const auto [part, name] = SplitMember(type, type.Rpc(rpc).name);
    CallPart(actor, part, name, [&](lua_State* lua) {
      context_.objects.PushClient(lua, caller);
      for (const Value& argument : arguments) PushValue(lua, argument);
    });
  }

  TickNumber Now() const { return TickAtOrAfter(context_.world.Now()); }

  void FindTickers(ActorId actor) {
    if (!context_.world.Contains(actor)) return;
    InlineVector<TickNumber, 1>& ticked = playing_[actor.slot].ticked;
    ticked.clear();
    for (size_t part = 0; part < PartCount(actor); ++part) {
      if (!invoker_.Has(context_.ScriptOf(context_.world.TypeIdOf(actor), part), "OnTick")) continue;
      ticked.resize(part, kNeverTick);
      ticked.push_back(Now());
    }
  }

  void Tick() {
    context_.sandbox.Tick();
    context_.timers.RunDue(context_, Now());
    context_.requests.Deliver();
    TickGame();
    TickActors();
  }

  static void PushSeconds(lua_State* lua, int64_t ticks) {
    lua_pushnumber(lua, static_cast<double>(ticks) / kTicksPerSecond);
  }

  void TickGame() {
    ++game_ticks_owed_;
    if (const ScriptBudget budget(context_.GetScriptScheduler(), Work::kGameTick); budget.IsLeft())
      CallGame("OnTick",
               [ticks = std::exchange(game_ticks_owed_, 0)](lua_State* lua) { PushSeconds(lua, ticks); });
  }

  // As CallPart, with less between it and Lua.
  void TickPart(std::pair<ActorId, size_t> ticker, int64_t ticks) {
    const auto push = [&](lua_State* lua) {
      context_.objects.PushActor(lua, ticker.first, ticker.second);
      PushSeconds(lua, ticks);
    };
    if (context_.world.Contains(ticker.first))
      invoker_.Call(context_.modules.ScriptOf(context_.world.TypeIdOf(ticker.first), ticker.second), "OnTick",
                    std::ref(push));
  }

  // It goes on from where the last tick's budget ran out. A call may add and remove any ticker.
  void TickActors() {
    const ScriptBudget budget(context_.GetScriptScheduler(), Work::kActorTicks);
    const Ticker first = std::exchange(resume_at_, {});
    for (const bool wrapped : {false, true}) {
      for (size_t slot = wrapped ? 0 : first.first.slot; slot < playing_.size(); ++slot) {
        for (size_t part = 0; part < playing_[slot].ticked.size(); ++part) {
          const Ticker ticker{playing_[slot].actor, part};
          if (wrapped && ticker >= first) return;
          TickNumber& ticked = playing_[slot].ticked[part];
          if (ticked == kNeverTick || (!wrapped && ticker < first)) continue;
          if (!budget.IsLeft()) {
            resume_at_ = ticker;
            return;
          }
          if (const int64_t ticks = Now() - std::exchange(ticked, Now()); ticks > 0) TickPart(ticker, ticks);
        }
      }
    }
  }

  using Ticker = std::pair<ActorId, size_t>;  // and its part

  // An actor with a script.
  struct Playing {  // NOLINT(bugprone-exception-escape): moving an InlineVector may allocate
    ActorId actor;
    InlineVector<TickNumber, 1> ticked;  // when each part last did, or kNeverTick if it has no OnTick
  };

  ScriptContext context_;
  Invoker& invoker_ = context_.invoker;
  PlayerScripts players_{context_};
  std::vector<Playing> playing_;  // by slot
  Ticker resume_at_;
  int64_t game_ticks_owed_ = 0;
};

ScriptHost::ScriptHost(const GameContent& content, World& world, Simulation& simulation,
                       ScriptOptions options, uint64_t seed)
    : dispatcher_(std::make_unique<Dispatcher>(content, world, simulation, std::move(options), seed)) {}

ScriptHost::~ScriptHost() = default;

Result<> ScriptHost::Load(const ScriptSources& sources) { return dispatcher_->Load(sources); }

void ScriptHost::Reload(const ScriptSources& sources) {
  const auto& log = dispatcher_->Context().options.log;
  Result<> loaded;
  dispatcher_->Context().sandbox.WithFreshMemory([&] { loaded = Load(sources); });
  if (loaded) log(Severity::kInfo, "reloaded the scripts");
  if (!loaded) log(Severity::kError, "keeping the running scripts: " + loaded.GetError().message);
}

void ScriptHost::Start() { dispatcher_->CallGame("OnStart"); }

void ScriptHost::Stop() { dispatcher_->CallGame("OnShutdown"); }

void ScriptHost::Receive(BackendReply reply) { dispatcher_->Context().requests.Receive(std::move(reply)); }

void ScriptHost::Receive(const OperatorMessage& message) {
  ScriptContext& context = dispatcher_->Context();
  if (!context.invoker.Has(context.content.game_script, "OnMessage"))
    return context.options.log(Severity::kWarning,
                               "the game has no OnMessage for the message " + Quote(message.name));
  dispatcher_->CallGame("OnMessage", [&](lua_State* lua) {
    PushText(lua, message.name);
    if (message.body) PushJson(lua, *message.body);
  });
}

void ScriptHost::ChangeSettings(const std::vector<Value>& settings) {
  ScriptContext& context = dispatcher_->Context();
  const std::vector<Value> before = std::exchange(context.options.settings, settings);
  for (size_t i = 0; i < settings.size(); ++i) {
    if (settings[i] == before[i]) continue;
    dispatcher_->CallGame("OnSettingChanged", [&](lua_State* lua) {
      PushText(lua, context.content.settings[i].name);
      PushValue(lua, before[i]);
    });
  }
}

CallTimer& ScriptHost::Timer() { return dispatcher_->Context().sandbox.Timer(); }
ScriptContext& ScriptHost::Context() { return dispatcher_->Context(); }
ScriptReport ScriptHost::Report() const {
  ScriptContext& context = dispatcher_->Context();
  return {context.invoker.RecentErrors(), context.sandbox.GetProfile().List()};
}
uint64_t ScriptHost::Failures() const { return dispatcher_->Context().invoker.Failures(); }
double ScriptHost::BudgetsSpent() const { return dispatcher_->Context().sandbox.BudgetsSpent(); }
std::chrono::nanoseconds ScriptHost::TimeSpent() const {
  return dispatcher_->Context().sandbox.Timer().TimeSpent();
}
std::span<const ServiceStats> ScriptHost::Services() const { return dispatcher_->Context().requests.Stats(); }

}  // namespace throng
