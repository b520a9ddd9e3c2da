// The server without its threads, clock or sockets: the daemon, the tests and the benchmark supply those.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "server/gameplay/simulation.h"
#include "server/net/shard.h"
#include "server/replication/frame_encoder.h"
#include "server/replication/frame_feed.h"
#include "server/scripting/script_host.h"
#include "server/world/world.h"

namespace throng {

struct ServerOptions {
  int max_clients = 0;
  ViewSettings views;
  uint64_t seed = 0;
  WorldOrigin origin;
  ScriptOptions scripts;
  AuthOptions auth;
};

class Server {
 public:
  // The tick thread sheds load once its frames take this share of their time.
  static constexpr double kMaxLoad = 0.85;

  // One shard for each transport.
  Server(GameContent game, const ServerOptions& options, std::span<Transport* const> transports);

  // Before the first frame: loads the scripts and the startup maps, and runs the game's start hook.
  Result<> Start();

  // The tick thread calls these two once a frame, and may use the world in between.
  void Simulate();
  void Publish(Instant due);

  // And this, with the time that the frame took. Returns whether it has begun or ceased to shed load.
  bool NoteLoad(Duration work);
  bool IsOverloaded() const { return doorkeeper_.IsOverloaded(); }

  World& GetWorld() { return world_; }
  Simulation& GetSimulation() { return simulation_; }
  const ScriptHost& Scripts() const { return scripts_; }

  // Each belongs to one thread of its own.
  const std::vector<std::unique_ptr<Shard>>& Shards() const { return shards_; }

  // Any thread may call these. The changes apply from the next tick at the latest.
  void SetViewSettings(const ViewSettings& settings);
  void SetGameSettings(std::vector<Value> settings);
  void ReloadScripts(ScriptSources sources);
  void SetTokenKeys(std::vector<std::string> keys) { doorkeeper_.SetTokenKeys(std::move(keys)); }
  int ClientCount() const { return doorkeeper_.Taken(); }
  const Key& PublicKey() const { return doorkeeper_.Identity().public_key; }

 private:
  struct Changes {
    std::optional<ViewSettings> views;
    std::optional<std::vector<Value>> game_settings;
    std::optional<ScriptSources> scripts;
  };

  void ApplyChanges();

  GameContent game_;
  World world_;
  Simulation simulation_;
  ScriptHost scripts_;
  CommandBatch commands_;
  FrameEncoder encoder_;
  FrameFeed feed_;
  Doorkeeper doorkeeper_;
  LoadGauge load_{kMaxLoad};
  std::vector<std::unique_ptr<Shard>> shards_;
  ViewSettings view_settings_;

  std::mutex changes_mutex_;
  Changes changes_;
};

}  // namespace throng
