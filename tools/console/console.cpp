#include "tools/console/console.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "common/base/overloaded.h"
#include "common/base/text.h"
#include "common/values/edit.h"
#include "tools/console/json_value.h"

namespace throng {
namespace {

constexpr double kMaxWaitSeconds = 7 * 24 * 3600;

constexpr size_t kMaxEarlyCalls = 65536;

// The median is of the most recent gaps.
constexpr size_t kMaxFrameGaps = size_t{600} * kFramesPerSecond;

}  // namespace

void Console::Observe(Instant now) {
  now_ = now;
  const bool was_ready = meter_.has_value();
  if (meter_) {
    meter_->Observe(now);
    NoteFrameGaps();
  } else if (client_.State() == ClientState::kReady) {
    meter_.emplace(client_, now);
    snapshots_seen_ = client_.UpdatesReceived().foreground;
    corrections_seen_ = client_.Corrections();
    last_snapshot_ = now;
  }
  for (const ClientEvent& event : client_.Events()) {
    // `ready` is the first line, so RPCs from begin-play follow it.
    if (!was_ready &&
        (std::holds_alternative<on::Reconnecting>(event) || std::holds_alternative<on::Resumed>(event) ||
         std::holds_alternative<on::Tuned>(event)))
      continue;
    if (!was_ready && std::holds_alternative<on::Called>(event)) {
      if (early_calls_.size() < kMaxEarlyCalls) early_calls_.push_back(event);
    } else {
      Print(event);
      if (was_ready) abilities_.Print(event);
      montages_.Print(event, [this](ActorId actor) { return watcher_.IsWatched(actor); });
    }
  }
  if (!meter_) return;
  for (const ClientEvent& call : std::exchange(early_calls_, {})) Print(call);
}

void Console::Run(std::string_view line) {
  static constexpr auto kCommands = std::to_array<ConsoleCommand<Console>>({
      {"wait", "wait SECONDS", 1, 1, &Console::Wait},
      {"stats", "stats", 0, 0, &Console::Stats},
      {"list", "list [LEVEL]", 0, 1, &Console::List},
      {"get", "get ACTOR", 1, 1, &Console::Get},
      {"watch", "watch ACTOR|all|none", 1, 1, &Console::Watch},
      {"move", "move X Y", 2, 2, &Console::Move},
      {"jump", "jump", 0, 0, &Console::Jump},
      {"face", "face DEGREES", 1, 1, &Console::Face},
      {"look", "look YAW PITCH", 2, 2, &Console::Look},
      {"set", "set [ACTOR] PROPERTY[[INDEX]] JSON", 2, SIZE_MAX, &Console::Set},
      {"rpc", "rpc ACTOR NAME [JSON-ARRAY]", 2, SIZE_MAX, &Console::Call},
      {"caps", "caps FOREGROUND MIDGROUND [GROUP]", 2, 3, &Console::SetCaps},
      {"priority", "priority ACTOR N|none", 2, 2, &Console::SetPriority},
      {"origin", "origin push|remove ACTOR|X Y Z", 2, 4, &Console::ChangeOrigin},
  });

  Arguments arguments(line);
  const std::string_view name = arguments.Word();
  if (name.empty() || name.starts_with('#')) return;
  std::string known;
  std::optional<Result<>> done = RunCommand<Console>(kCommands, *this, name, arguments, known);
  if (!done) done = RunCommand(AbilityConsole::Commands(), abilities_, name, arguments, known);
  if (!done) done = RunCommand(MontageConsole::Commands(), montages_, name, arguments, known);
  if (!done) return Complain("unknown command " + Quote(name) + "; the commands are " + known);
  if (!*done) Complain(done->GetError().message);
}

void Console::Complain(const std::string& message) { PrintJson({{"event", "error"}, {"message", message}}); }

Result<> Console::Wait(Arguments& arguments) {
  const Result<double> seconds = arguments.Number();
  if (!seconds) return seconds.GetError();
  if (*seconds < 0 || *seconds > kMaxWaitSeconds)
    return Error{"a wait is 0 to " + FormatNumber(kMaxWaitSeconds) + " seconds"};
  resume_at_ = now_ + FromSeconds(*seconds);
  return {};
}

Result<> Console::Stats(Arguments& /*arguments*/) {
  const PerLevel<size_t> counts = client_.ActorCounts();
  const auto median = frame_gaps_.begin() + std::ssize(frame_gaps_) / 2;
  std::ranges::nth_element(frame_gaps_, median);
  PrintJson({{"event", "stats"},
             {"actors",
              {{"foreground", counts.foreground},
               {"midground", counts.midground},
               {"background", counts.background}}},
             {"hz", ToJson(meter_ ? meter_->Take(now_).Hz() : PerLevel<double>{}, 2)},
             {"corrections", client_.Corrections() - corrections_seen_},
             {"frame_gap_ms_p50", frame_gaps_.empty() ? 0 : Round(1000 * ToSeconds(*median), 2)},
             {"rtt_ms", Round(1000 * ToSeconds(client_.RoundTrip()), 2)}});
  frame_gaps_.clear();
  corrections_seen_ = client_.Corrections();
  return {};
}

Result<> Console::List(Arguments& arguments) {
  const std::string_view level = arguments.Word();
  if (!level.empty() && std::ranges::none_of(kLevels, [&](Level known) { return NameOf(known) == level; })) {
    return Error{"the levels are foreground, midground and background"};
  }
  Json ids = Json::array();
  client_.ForEachActor([&](const Actor& actor) {
    if (level.empty() || NameOf(actor.level) == level) ids.push_back(actor.id.Packed());
  });
  PrintJson({{"event", "actors"}, {"ids", ids}});
  return {};
}

Result<> Console::Get(Arguments& arguments) {
  const Result<const Actor*> found = ParseActor(arguments.Word());
  if (!found) return found.GetError();
  const Actor& actor = **found;
  const ActorType& type = client_.Game().Type(actor.type);
  Json properties = Json::object();
  for (size_t i = 0; i < type.properties.size(); ++i) {
    if (const std::optional<Value> value = client_.Read(actor.id, static_cast<PropertyId>(i))) {
      properties[type.properties[i].name] = ValueToJson(*value);
    }
  }
  const Pose drawn = client_.GetPose(actor.id).value_or(actor.pose);
  Json components = Json::object();
  for (const Component& component : type.components) components[component.name] = component.type;
  Json line{{"event", "actor"},
            {"id", actor.id.Packed()},
            {"type", type.name},
            {"level", NameOf(actor.level)},
            {"position", ToJson(drawn.position)},
            {"server_position", ToJson(actor.pose.position)},
            {"yaw", Round(ToDegrees(drawn.yaw), 2)},
            {"pitch", Round(std::remainder(ToDegrees(drawn.pitch), 360), 2)},
            {"parent", ValueToJson(client_.ParentOf(actor.id))},
            {"montage", montages_.Describe(actor.id)},
            {"owned", actor.owned},
            {"components", components},
            {"properties", properties}};
  line.update(abilities_.Describe(actor.id));
  PrintJson(line);
  return {};
}

Result<> Console::Watch(Arguments& arguments) {
  const std::string_view word = arguments.Word();
  if (word == "all" || word == "none") {
    watcher_.WatchAll(word == "all");
    return {};
  }
  const Result<const Actor*> actor = ParseActor(word);
  if (!actor) return actor.GetError();
  watcher_.Watch(**actor);
  return {};
}

Result<> Console::Move(Arguments& arguments) {
  const Result<double> x = arguments.Number();
  const Result<double> y = arguments.Number();
  if (!x || !y) return (x ? y : x).GetError();
  const double tilt = *x == 0 && *y == 0 ? 0 : MoveInput::kFullTilt;
  const double heading = std::atan2(*y, *x);
  MoveInput input = client_.GetInput();
  input.x = static_cast<int16_t>(tilt * std::cos(heading));
  input.y = static_cast<int16_t>(tilt * std::sin(heading));
  return Steer(input);
}

Result<> Console::Jump(Arguments& /*arguments*/) {
  MoveInput input = client_.GetInput();
  input.jump = true;
  return Steer(input);
}

Result<> Console::Face(Arguments& arguments) {
  const Result<double> degrees = arguments.Number();
  if (!degrees) return degrees.GetError();
  MoveInput input = client_.GetInput();
  input.yaw = FromDegrees(std::remainder(*degrees, 360));
  return Steer(input);
}

Result<> Console::Look(Arguments& arguments) {
  const Result<double> yaw = arguments.Number();
  const Result<double> pitch = arguments.Number();
  if (!yaw || !pitch) return (yaw ? pitch : yaw).GetError();
  MoveInput input = client_.GetInput();
  input.yaw = FromDegrees(std::remainder(*yaw, 360));
  input.pitch = FromDegrees(std::remainder(*pitch, 360));
  return Steer(input);
}

Result<> Console::Steer(const MoveInput& input) {
  if (!client_.Pawn()) return Error{"the client has no pawn"};
  client_.SetInput(input);
  return {};
}

Result<> Console::Set(Arguments& arguments) {
  // No name starts with a digit.
  const std::string_view first = Arguments(arguments).Word();
  const bool names_actor = ParseNumber(first) || (first == "self" && arguments.Count() > 2);
  const Result<const Actor*> actor = ParseActor(names_actor ? arguments.Word() : "self");
  if (!actor) return actor.GetError();
  const std::string_view target = arguments.Word();
  const std::string_view name = target.substr(0, target.find('['));
  const ActorType& type = client_.Game().Type((*actor)->type);
  const std::optional<PropertyId> property = type.FindProperty(name);
  if (!property) return Error{type.name + " has no property " + Quote(name)};

  const Result<Json> json = ParseJson(arguments.Rest());
  if (!json) return json.GetError();
  const ValueType& whole = type.Property(*property);
  const Result<Value> value = ValueFromJson(*json, name == target ? whole : ElementOf(whole), client_);
  if (!value) return value.GetError();
  if (name == target) return client_.Write((*actor)->id, *property, *value);
  const Result<uint16_t> index =
      Arguments(target.substr(name.size() + 1, target.size() - name.size() - (target.ends_with(']') ? 2 : 1)))
          .SmallInteger();
  return index ? client_.WriteElement((*actor)->id, *property, *index, *value) : index.GetError();
}

Result<> Console::Call(Arguments& arguments) {
  const Result<const Actor*> actor = ParseActor(arguments.Word());
  if (!actor) return actor.GetError();
  const std::string_view name = arguments.Word();
  const ActorType& type = client_.Game().Type((*actor)->type);
  const std::optional<RpcId> rpc = type.FindRpc(name);
  if (!rpc) return Error{type.name + " has no RPC " + Quote(name)};

  const Result<Json> json = arguments.Count() == 0 ? Json::array() : ParseJson(arguments.Rest());
  if (!json) return json.GetError();
  if (!json->is_array()) return Error{R"(the arguments are a JSON array, such as ["hello", 2])"};
  const std::vector<ValueType>& types = type.Rpc(*rpc).arguments;
  std::vector<Value> values;
  for (const Json& argument : *json) {
    Result<Value> value =
        ValueFromJson(argument, values.size() < types.size() ? types[values.size()] : ValueType{}, client_);
    if (!value) return value.GetError();
    values.push_back(std::move(*value));
  }
  return client_.Call((*actor)->id, *rpc, values);
}

Result<> Console::SetCaps(Arguments& arguments) {
  const Result<uint16_t> foreground = arguments.SmallInteger();
  const Result<uint16_t> midground = arguments.SmallInteger();
  if (!foreground || !midground) return (foreground ? midground : foreground).GetError();
  const std::string_view name = arguments.Word();
  const std::optional<GroupId> group = name.empty() ? kProximityBased : client_.Game().FindGroup(name);
  if (!group) return Error{"the game has no group " + Quote(name)};
  return client_.ChangeRelevancy(relevancy::SetCaps{*group, Caps{*foreground, *midground}});
}

Result<> Console::SetPriority(Arguments& arguments) {
  const Result<const Actor*> actor = ParseActor(arguments.Word());
  if (!actor) return actor.GetError();
  if (Arguments(arguments).Word() == "none")
    return client_.ChangeRelevancy(relevancy::SetPriority{(*actor)->id});
  const Result<uint16_t> priority = arguments.SmallInteger();
  return priority ? client_.ChangeRelevancy(relevancy::SetPriority{(*actor)->id, *priority})
                  : priority.GetError();
}

Result<> Console::ChangeOrigin(Arguments& arguments) {
  const std::string_view verb = arguments.Word();
  const Result<Origin> origin = ParseOrigin(arguments);
  if (!origin) return origin.GetError();
  if (verb == "push") return client_.ChangeRelevancy(relevancy::PushOrigin{*origin});
  if (verb == "remove") return client_.ChangeRelevancy(relevancy::RemoveOrigin{*origin});
  return Error{"origin takes push or remove, not " + Quote(verb)};
}

Result<Origin> Console::ParseOrigin(Arguments& arguments) const {
  if (arguments.Count() == 1) {
    const Result<const Actor*> actor = ParseActor(arguments.Word());
    if (!actor) return actor.GetError();
    return Origin{(*actor)->id};
  }
  const Result<Vec3> point = arguments.Point();
  if (!point) return point.GetError();
  return Origin{*point};
}

void Console::Print(const ClientEvent& event) {
  std::visit(
      Overloaded{
          [&](const on::Ready&) { PrintPawn("ready", client_.Pawn()); },
          [&](const on::Possessed& e) { PrintPawn("possessed", e.pawn); },
          [&](const on::Tuned&) { PrintJson({{"event", "tuned"}}); },
          [&](const on::Reconnecting&) { PrintJson({{"event", "reconnecting"}}); },
          [&](const on::Resumed& e) { PrintJson({{"event", "resumed"}, {"missed_calls", e.missed_calls}}); },
          [&](const on::Called& e) {
            PrintJson({{"event", "rpc"},
                       {"actor", e.actor.Packed()},
                       {"name", client_.Game().Type(e.type).Rpc(e.rpc).name},
                       {"args", ValueToJson(e.arguments)}});
          },
          [&](const on::CallRefused& e) {
            Complain("the server refused " + client_.Game().Type(e.type).Rpc(e.rpc).name + ": " +
                     std::string(NameOf(e.reason)));
          },
          [](const on::Disconnected& e) {
            PrintJson({{"event", "disconnected"}, {"reason", NameOf(e.reason)}, {"text", e.text}});
          },
          [&](const auto& /*only_on_request*/) { watcher_.Print(event); },
      },
      event);
}

void Console::PrintPawn(const char* event, ActorId pawn) {
  PrintJson({{"event", event}, {"self", ValueToJson(pawn)}});
}

// Snapshots that arrive together have gaps of zero.
void Console::NoteFrameGaps() {
  if (frame_gaps_.size() >= 2 * kMaxFrameGaps)
    frame_gaps_.erase(frame_gaps_.begin(), frame_gaps_.end() - kMaxFrameGaps);
  for (; snapshots_seen_ < client_.UpdatesReceived().foreground; ++snapshots_seen_) {
    frame_gaps_.push_back(now_ - std::exchange(last_snapshot_, now_));
  }
}

}  // namespace throng
