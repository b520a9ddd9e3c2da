#include "tests/support/stage.h"

#include "common/base/overloaded.h"
#include "common/base/text.h"
#include "server/config/game_files/game_loader.h"
#include "server/config/settings/game_settings.h"
#include "server/crowd/plaza.h"
#include "tests/support/catch.h"
#include "tests/support/replica_difference.h"
#include "tests/support/scratch_folder.h"

namespace throng {

namespace {

GameContent GameOf(const GameFiles& files) {
  Result<GameContent> game = LoadGameOf(files);
  if (!game) FAIL(game.GetError().message);
  return *game;
}

bool RunsThroughEdges() {
  return std::getenv("THRONG_TEST_EDGES") != nullptr;  // NOLINT(concurrency-mt-unsafe): nothing sets any
}

std::string Listed(const auto& items, const auto& show) {
  std::string text;
  for (const auto& item : items) text += (text.empty() ? "" : ", ") + show(item);
  return text;
}

std::string Show(const Value& value) {
  return std::visit(
      Overloaded{
          [](bool flag) { return std::string(flag ? "true" : "false"); },
          [](int64_t number) { return std::to_string(number); },
          [](double number) { return FormatNumber(number); }, [](const std::string& text) { return text; },
          [](const Triple& axes) { return "(" + Listed(axes, FormatNumber) + ")"; },
          [](ActorId actor) { return actor ? "#" + std::to_string(actor.slot) : "none"; },
          [](const List& list) { return "[" + Listed(list, Show) + "]"; },
          [](const Record& record) {
            return "{" +
                   Listed(record, [](const auto& field) { return field.name + "=" + Show(field.value); }) +
                   "}";
          }},
      value);
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const Value& value) { return out << Show(value); }

const GameContent& TestContent() {
  static const GameContent game = *LoadGame(THRONG_SOURCE_DIR "/tests/support/game");
  return game;
}

Result<GameContent> LoadGameOf(const GameFiles& files) {
  const ScratchFolder folder;
  for (const auto& [name, text] : files) folder.Write(name, text);
  Result<GameContent> game = LoadGame(folder.Path());
  if (!game) return Error{ReplaceAll(game.GetError().message, folder.Path() + "/", "")};
  return game;
}

AbilityId AbilityNamed(const std::string& name) { return TestGame().FindAbility(name).value(); }

PropertyId PropertyNamed(const std::string& name) {
  return TestGame().Type(TestGame().pawn_type).FindProperty(name).value();
}

HarnessOptions WithCaps(int foreground, int midground, uint64_t seed) {
  HarnessOptions options{.seed = seed};
  options.server.views.foreground_cap = foreground;
  options.server.views.midground_cap = midground;
  return options;
}

std::string Viewer::LevelOf(ActorId actor) const {
  const Actor* known = client.Find(actor);
  return known == nullptr ? "absent" : std::string(NameOf(known->level));
}

std::optional<Value> Viewer::Read(ActorId actor, const std::string& property) const {
  if (client.Find(actor) == nullptr) return std::nullopt;
  return client.Read(actor, TypeOf(actor).FindProperty(property).value());
}

Result<> Viewer::Write(ActorId actor, const std::string& property, const Value& value) const {
  return client.Write(actor, TypeOf(actor).FindProperty(property).value(), value);
}

Result<> Viewer::Call(ActorId actor, const std::string& rpc, const List& arguments) const {
  return client.Call(actor, TypeOf(actor).FindRpc(rpc).value(), arguments);
}

ActorId Viewer::Find(const std::string& type) const {
  ActorId found;
  client.ForEachActor([&](const Actor& actor) {
    if (!found && client.Game().Type(actor.type).name == type) found = actor.id;
  });
  return found;
}

const ActorType& Viewer::TypeOf(ActorId actor) const {
  REQUIRE(client.Find(actor) != nullptr);
  return client.Game().Type(client.Find(actor)->type);
}

std::vector<std::string> Viewer::Calls() const {
  std::vector<std::string> calls;
  for (const on::Called& call : All<on::Called>())
    calls.push_back(client.Game().Type(call.type).Rpc(call.rpc).name + "(" + Listed(call.arguments, Show) +
                    ")");
  return calls;
}

std::string Viewer::DisconnectedFor() const {
  const auto ends = All<on::Disconnected>();
  return ends.empty() ? "" : std::string(NameOf(ends.front().reason));
}

Stage::Stage(const HarnessOptions& options, const GameContent& game)
    : harness_(game, Complete(options, game)) {}
Stage::Stage(const GameFiles& files, const HarnessOptions& options) : Stage(options, GameOf(files)) {}

HarnessOptions Stage::Complete(HarnessOptions options, const GameContent& game) {
  options.server.scripts.settings = *ResolveGameSettings(game.settings, {});
  options.server.scripts.log = [this](Severity /*severity*/, const std::string& line) { log += line + "\n"; };
  if (RunsThroughEdges() && options.edges == 0) options.edges = 2;
  return options;
}

Viewer& Stage::Connect(Link link, const ClientOptions& options) {
  Harness::Player& player = harness_.Join(std::move(link), options);
  return viewers_.emplace_back(Viewer{player, player.client, player.link});
}

Viewer& Stage::Join(Link link) {
  Viewer& viewer = Connect(std::move(link));
  RunUntil([&] { return viewer.client.State() == ClientState::kReady; });
  return viewer;
}

void Stage::Step() {
  harness_.Step([this] {
    if (crowd_ && crowd_moves_) crowd_->Step();
    if (each_frame) each_frame();
    checker_.Record(GetWorld());
  });
  for (Viewer& viewer : viewers_) {
    if (viewer.player.frozen) continue;
    for (const ClientEvent& event : viewer.client.Events()) {
      viewer.log.push_back(event);
      if (viewer.on_event) viewer.on_event(event);
    }
    checker_.Check(viewer.client);
  }
  if (checker_.Violations() > 0) FAIL("a client decoded a wrong pose by frame " << GetWorld().Now().value);
}

void Stage::Run(Duration time) {
  for (int64_t frames = FrameAt(time).value; frames > 0; --frames) Step();
}

void Stage::RushFrames(size_t frames) {
  for (; frames > 0; --frames) {
    GetServer().Simulate(GetServer().Gather());
    checker_.Record(GetWorld());
    GetServer().Publish(GetServer().EndFrame(harness_.Now()));
  }
}

void Stage::RunUntil(const std::function<bool()>& done, Duration limit) {
  for (int64_t frames = FrameAt(limit).value; frames > 0 && !done(); --frames) Step();
  REQUIRE(done());
}

ActorId Stage::Spawn(const Pose& pose, const std::string& type) {
  return GetWorld().Spawn(GetWorld().Game().FindType(type).value(), pose).value();
}

void Stage::Write(ActorId actor, const std::string& property, const Value& value) {
  const ActorType& type = GetWorld().TypeOf(actor);
  const PropertyId id = type.FindProperty(property).value();
  GetWorld().Write(actor, id, *MakeEdit(type.Property(id), value));
}

const std::vector<ActorId>& Stage::AddCrowd(size_t actors) {
  crowd_.emplace(GetWorld(), std::make_unique<Plaza>(actors, 1)).Spawn(actors);
  return crowd_->Actors();
}

std::string Stage::Difference(const Viewer& viewer) {
  if (viewer.client.State() != ClientState::kReady)
    return "the client is not ready: " + viewer.DisconnectedFor();
  return FindDifference(GetWorld(), viewer.client);
}

RawPeer::RawPeer(Stage& stage, bool greets)
    : stage_(stage), wire_(stage.OpenWire()), greets_(greets), peer_(*transport_.Connect(Harness::kAddress)) {
  Run(100ms);
}

void RawPeer::Enter(const std::string& token) {
  Send(message::Hello{token});
  Send(message::EnterWorld{});
  Run(200ms);
  REQUIRE(pawn);
}

void RawPeer::Run(Duration time) {
  for (int64_t frames = FrameAt(time).value; frames > 0; --frames) {
    if (sends_receipts && pawn && stage_.GetWorld().Now().value % kFramesPerReceipt == 0) SendReceipt();
    transport_.Flush();
    stage_.Step();
    transport_.Receive(stage_.GetHarness().Now());
    while (const std::optional<TransportEvent> event = greets_ ? transport_.Poll() : wire_.Poll()) {
      if (event->kind == TransportEvent::Kind::kDisconnected) disconnected_for = NameOf(event->reason);
      if (event->kind != TransportEvent::Kind::kReceived) continue;
      ++messages_received;
      pongs += event->channel == Channel::kInput ? 1 : 0;
      if (event->channel == Channel::kEvents && greets_)
        REQUIRE(reader_.Read(event->bytes, [this](Bytes bytes) { return Take(bytes); }));
    }
  }
}

void RawPeer::SendReceipt() {
  const message::Receipt receipt{.stream = static_cast<uint32_t>(reader_.BytesRead()),
                                 .received = transport_.BytesFrom(peer_)};
  Send(Channel::kInput, StateEncoder().Encode(message::Input{receipt}));
}

bool RawPeer::Take(Bytes bytes) {
  stream.append(bytes.begin(), bytes.end());
  const std::optional<ServerMessage> message = DecodeServerMessage(bytes);
  if (!message) return false;
  if (const auto* refusal = std::get_if<message::CallRefused>(&*message)) refusals.push_back(refusal->reason);
  if (const auto* possessed = std::get_if<Possession>(&*message)) pawn = possessed->pawn;
  if (const auto* given = std::get_if<message::Ticket>(&*message)) ticket = *given;
  if (const auto* verdict =
          std::get_if<ability_message::AbilityJudged>(std::get_if<AbilityMessage>(&*message)))
    verdicts.push_back(verdict->verdict);
  return true;
}

}  // namespace throng
