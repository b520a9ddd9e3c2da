#include "server/server.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "common/game/shape.h"

namespace throng {
namespace {

// A client that joins is sent all the tunings that are kept.
constexpr size_t kMaxBytesOfTunings = size_t{2} << 20;

}  // namespace

Server::Server(GameContent game, const ServerOptions& options, std::span<Transport* const> transports)
    : game_(std::move(game)),
      workers_(options.tick_threads),
      world_(game_.definition, options.origin),
      simulation_(world_, game_, options.seed, workers_),
      scripts_(game_, world_, simulation_, options.scripts, options.seed),
      log_(options.scripts.log),
      take_replies_(options.scripts.backend.take_replies),
      encoder_(game_.definition),
      seats_(options.max_clients, game_.grace),
      admission_(seats_, options.auth),
      identity_(KeyPair::Of(options.auth.server_key.value_or(RandomKey()))),
      view_settings_(options.views),
      has_clock_(options.scripts.stopwatch != nullptr) {
  const Shard::Shared shared{
      game_.definition,    Welcomes(message::WelcomeTo(game_.definition)), feed_, local_world_, identity_,
      options.origin.frame};
  for (Transport* transport : transports) {
    shards_.push_back(std::make_unique<Shard>(static_cast<uint16_t>(shards_.size()), *transport, shared));
  }
}

Result<> Server::Start() {
  if (Result<> loaded = scripts_.Load(game_.sources); !loaded) return loaded;
  for (const MapId map : game_.startup_maps) {
    if (const auto loaded = simulation_.GetMaps().Load(map); !loaded) return loaded.GetError();
  }
  scripts_.Start();
  simulation_.UpdateNavigation();
  return simulation_.GetNavigation().Check();
}

// The passages are taken first and applied last, so each follows the commands that its player had sent by
// then.
FrameInputs& Server::Gather() {
  if (RunsTick(world_.Now())) GatherChanges();
  if (inputs_.stop) seats_.EndAll(DisconnectReason::kShutdown);
  std::vector<Command> passages = seats_.TakePassages(world_.Time());
  for (const auto& shard : shards_) shard->Commands().Drain(inputs_.batch);
  if (shards_.empty()) edge_commands_.queue.Drain(inputs_.batch);
  std::ranges::move(passages, std::back_inserter(inputs_.batch.commands));
  return inputs_;
}

void Server::Simulate(FrameInputs& inputs) {
  if (const auto sources = std::exchange(inputs.scripts, {})) scripts_.Reload(*sources);
  scripts_.Timer().BeginFrame(std::move(inputs.stopped_calls));
  if (const auto settings = std::exchange(inputs.game_settings, {})) scripts_.ChangeSettings(*settings);
  for (BackendReply& reply : std::exchange(inputs.replies, {})) scripts_.Receive(std::move(reply));
  for (const OperatorMessage& message : std::exchange(inputs.messages, {})) scripts_.Receive(message);
  if (std::exchange(inputs.takes_navmesh, false)) simulation_.GetNavigation().TakeOver();
  is_stopping_ |= std::exchange(inputs.stop, false);
  ScriptScheduler& scheduler = simulation_.GetHooks().scheduler;
  scheduler.BeginFrame(std::move(inputs.cutoffs));
  FollowTuning(std::exchange(inputs.tuning, nullptr));
  simulation_.Step(inputs.batch);
  inputs.cutoffs = scheduler.EndFrame();
  inputs.stopped_calls = scripts_.Timer().EndFrame();
  if (is_stopping_ && !simulation_.HasJoinsOrLeavesWaiting() && !std::exchange(has_stopped_, true))
    scripts_.Stop();
}

// A recording that is replayed with another game may have numbers that do not fit.
void Server::FollowTuning(std::shared_ptr<const GameDefinition> numbers) {
  if (tuner_.Step())
    log_(Severity::kInfo, "the game has its new numbers from frame " + std::to_string(world_.Now().value));
  if (!numbers || tuner_.IsBusy() || FindChangeOfShape(game_.definition, *numbers)) return;
  const size_t bytes = EncodeServerMessage(message::Welcome{numbers}).size();
  tuner_.Announce(std::move(numbers), kMaxBytesOfTunings / bytes);
}

EndedFrame Server::EndFrame(Instant due) {
  PublishedFrame frame = simulation_.Publish();
  seats_.Follow(frame.events);
  const Instant epoch = due - DurationOfFrames(frame.events.frame.value);
  return {std::move(frame.state), std::make_shared<const FrameEvents>(std::move(frame.events)), epoch,
          view_settings_, IsOverloaded()};
}

void Server::Publish(const EndedFrame& frame) {
  const auto& [state, events, epoch, settings, sheds_load] = frame;
  feed_.Publish(shards_.empty() ? std::make_shared<const CodedFrame>(CodedFrame{state, epoch, settings})
                                : encoder_.Encode(state, epoch, settings, sheds_load),
                {events});
}

bool Server::NoteLoad(Duration work) {
  const bool changed = load_.Note(work);
  local_world_.SetOverloaded(load_.IsOverloaded());
  return changed;
}

void Server::SetViewSettings(const ViewSettings& settings) {
  const std::scoped_lock lock(changes_mutex_);
  changes_.views = settings;
}

void Server::SetGameSettings(std::vector<Value> settings) {
  const std::scoped_lock lock(changes_mutex_);
  changes_.game_settings = std::move(settings);
}

void Server::ReloadScripts(ScriptSources sources) {
  const std::scoped_lock lock(changes_mutex_);
  changes_.scripts = std::move(sources);
}

void Server::Tune(std::shared_ptr<const GameDefinition> numbers) {
  const std::scoped_lock lock(changes_mutex_);
  changes_.tuning = std::move(numbers);
}

bool Server::SendMessage(OperatorMessage message) {
  const std::scoped_lock lock(changes_mutex_);
  if (messages_.size() == kMaxWaitingMessages) return false;
  messages_.push_back(std::move(message));
  return true;
}

void Server::Stop() {
  const std::scoped_lock lock(changes_mutex_);
  changes_.stop = true;
}

void Server::GatherChanges() {
  inputs_.replies = take_replies_();
  const Navigation& navigation = simulation_.GetNavigation();
  inputs_.takes_navmesh = has_clock_ ? navigation.HasFinished() : navigation.IsBuilding();
  const std::scoped_lock lock(changes_mutex_);
  Changes changes = std::exchange(changes_, {});
  if (changes.views) view_settings_ = *changes.views;
  inputs_.scripts = std::move(changes.scripts);
  inputs_.game_settings = std::move(changes.game_settings);
  (tuner_.IsBusy() ? changes_.tuning : inputs_.tuning) = std::move(changes.tuning);
  inputs_.stop = changes.stop;
  for (; !messages_.empty() && inputs_.messages.size() < kMessagesPerTick; messages_.pop_front())
    inputs_.messages.push_back(std::move(messages_.front()));
}

}  // namespace throng
