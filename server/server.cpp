#include "server/server.h"

#include <utility>

namespace throng {

Server::Server(GameContent game, const ServerOptions& options, std::span<Transport* const> transports)
    : game_(std::move(game)),
      world_(game_.definition, options.origin),
      simulation_(world_, game_, options.seed),
      scripts_(game_, world_, simulation_, options.scripts, options.seed),
      encoder_(game_.definition),
      doorkeeper_(options.max_clients, options.auth),
      view_settings_(options.views) {
  const Shard::Shared shared{game_.definition, feed_, doorkeeper_, options.origin.frame};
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
  return {};
}

void Server::Simulate() {
  if (RunsTick(world_.Now())) ApplyChanges();
  for (const auto& shard : shards_) shard->Commands().Drain(commands_);
  simulation_.Step(commands_);
}

void Server::Publish(Instant due) {
  PublishedFrame frame = simulation_.Publish();
  feed_.Publish(encoder_.Encode(std::move(frame.state), due, view_settings_, IsOverloaded()),
                std::move(frame.events));
}

bool Server::NoteLoad(Duration work) {
  const bool changed = load_.Note(work);
  doorkeeper_.SetOverloaded(load_.IsOverloaded());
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

void Server::ApplyChanges() {
  std::unique_lock lock(changes_mutex_);
  const Changes changes = std::exchange(changes_, {});
  lock.unlock();
  if (changes.views) view_settings_ = *changes.views;
  if (changes.scripts) scripts_.Reload(*changes.scripts);
  if (changes.game_settings) scripts_.ChangeSettings(*changes.game_settings);
}

}  // namespace throng
