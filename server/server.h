// The server without its threads, clock or sockets: the daemon, the tests and the benchmark supply those.
#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "server/frame_inputs.h"
#include "server/gameplay/simulation.h"
#include "server/gameplay/tuner.h"
#include "server/net/local_world.h"
#include "server/net/shard.h"
#include "server/replication/encoding/frame_encoder.h"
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
  size_t tick_threads = 1;  // they change no result
};

// A frame that is simulated, with all that its encoding needs of the tick thread.
struct EndedFrame {
  std::shared_ptr<const Frame> state;
  std::shared_ptr<const FrameEvents> events;
  Instant epoch;
  ViewSettings settings;
  bool sheds_load = false;
};

class Server {
 public:
  // The tick thread sheds load once its frames take this share of their time.
  static constexpr double kMaxLoad = 0.85;

  static constexpr size_t kMaxWaitingMessages = 256;
  static constexpr size_t kMessagesPerTick = 4;

  // One shard for each transport. With none, its clients are on edges, and it codes no frames.
  Server(GameContent game, const ServerOptions& options, std::span<Transport* const> transports);

  // Before the first frame: loads the scripts and the startup maps, and runs the game's start hook.
  Result<> Start();

  // The tick thread calls these three once a frame, and may use the world in between. Simulate consumes the
  // inputs.
  FrameInputs& Gather();
  void Simulate(FrameInputs& inputs);
  EndedFrame EndFrame(Instant due);

  // Encodes each of those in turn, for the shards. It may be the workers' job while the next is simulated.
  void Publish(const EndedFrame& frame);
  WorkerPool& Workers() { return workers_; }

  // The tick thread calls this with the time that the frame took. Returns whether it has begun or ceased to
  // shed load.
  bool NoteLoad(Duration work);
  bool IsOverloaded() const { return local_world_.Status().is_overloaded; }

  // After Stop: whether the last client has left, and the game's last hook has run.
  bool HasStopped() const { return has_stopped_; }

  World& GetWorld() { return world_; }
  Simulation& GetSimulation() { return simulation_; }
  ScriptHost& Scripts() { return scripts_; }

  // Each belongs to one thread of its own.
  const std::vector<std::unique_ptr<Shard>>& Shards() const { return shards_; }

  // Any thread may call these. The changes apply from the next tick at the latest.
  void SetViewSettings(const ViewSettings& settings);
  void SetGameSettings(std::vector<Value> settings);
  void ReloadScripts(ScriptSources sources);
  void Tune(std::shared_ptr<const GameDefinition> numbers);  // of the running shape
  bool SendMessage(OperatorMessage message);                 // false if too many are waiting
  void Stop();                                               // once every shard is closed
  void Drain() { admission_.Drain(); }
  bool IsDraining() const { return admission_.IsDraining(); }
  const GameDefinition& Game() const { return game_.definition; }
  const FrameFeed& Feed() const { return feed_; }

  int ClientCount() const { return seats_.Taken(); }
  Seats& GetSeats() { return seats_; }
  const Key& PublicKey() const { return identity_.public_key; }

  // For the link to the edges.
  Admission& GetAdmission() { return admission_; }
  CommandSender& EdgeCommands() { return edge_commands_; }
  Duration Grace() const { return game_.grace; }

 private:
  struct Changes {
    std::optional<ViewSettings> views;
    std::optional<std::vector<Value>> game_settings;
    std::optional<ScriptSources> scripts;
    std::shared_ptr<const GameDefinition> tuning;
    bool stop = false;
  };

  void GatherChanges();
  void FollowTuning(std::shared_ptr<const GameDefinition> numbers);

  GameContent game_;
  WorkerPool workers_;
  World world_;
  Simulation simulation_;
  Tuner tuner_{game_.definition.tunings, world_, simulation_};
  ScriptHost scripts_;
  std::function<void(Severity, const std::string&)> log_;
  std::function<std::vector<BackendReply>()> take_replies_;
  FrameInputs inputs_;
  FrameEncoder encoder_;
  FrameFeed feed_;
  Seats seats_;
  Admission admission_;
  LocalWorld local_world_{seats_, admission_};
  KeyPair identity_;
  CommandSender edge_commands_;
  LoadGauge load_{kMaxLoad};
  std::vector<std::unique_ptr<Shard>> shards_;
  ViewSettings view_settings_;
  bool has_clock_;  // without one it waits for a navmesh, so that a run is the same every time
  bool is_stopping_ = false;
  bool has_stopped_ = false;

  std::mutex changes_mutex_;
  Changes changes_;
  std::deque<OperatorMessage> messages_;
};

}  // namespace throng
