#include "server/server.h"

namespace throng {

Server::Server(GameDefinition game, const ServerOptions& options, std::span<Transport* const> transports)
    : game_(std::move(game)),
      world_(game_, options.origin),
      simulation_(world_, options.seed),
      encoder_(game_),
      seats_(options.max_clients),
      view_settings_(options.views) {
  const Shard::Shared shared{game_, feed_, seats_, options.origin.frame};
  for (Transport* transport : transports) {
    shards_.push_back(std::make_unique<Shard>(static_cast<uint16_t>(shards_.size()), *transport, shared));
  }
}

void Server::Simulate() {
  for (const auto& shard : shards_) shard->Commands().Drain(commands_);
  simulation_.Step(commands_);
}

void Server::Publish(Instant due) {
  PublishedFrame frame = world_.Publish();
  feed_.Publish(encoder_.Encode(std::move(frame.state), due, GetViewSettings()), std::move(frame.events));
}

void Server::SetViewSettings(const ViewSettings& settings) {
  const std::scoped_lock lock(settings_mutex_);
  view_settings_ = settings;
}

ViewSettings Server::GetViewSettings() const {
  const std::scoped_lock lock(settings_mutex_);
  return view_settings_;
}

}  // namespace throng
