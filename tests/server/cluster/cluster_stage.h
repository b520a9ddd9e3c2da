// A small game on a world with edges, whose players count aloud.
#pragma once

#include <numeric>

#include "tests/support/games.h"

namespace throng {

// The pawn repeats each number that its player says: to the player, and to those around it.
inline GameFiles CountingGame(const std::string& game_script = "") {
  return SmallGame(
      R"(
    Movement = {}
    Abilities = ["Channel"]
    Properties.Secret = { Type = "string", OwnerOnly = true }
    Properties.Plan = { Type = "string", VisibleTo = "Audience" }
    Properties.Name = { Type = "string" }
    Properties.Bag = { Type = "array", Of = { Type = "int" }, MaxLength = 8 }
    Rpcs.Say = { Kind = "Server", CallsPerSecond = 1000, Arguments = [{ Name = "N", Type = "int" }] }
    Rpcs.Said = { Kind = "Multicast", CallsPerSecond = 1000, Arguments = [{ Name = "N", Type = "int" }] }
    Rpcs.Told = { Kind = "Client", CallsPerSecond = 1000, Arguments = [{ Name = "N", Type = "int" }] }
    Rpcs.Whispered = { Kind = "Client", Arguments = [{ Name = "Text", Type = "string" }] }
    Rpcs.Rallied = { Kind = "Multicast", Reach = "Audience", Arguments = [{ Name = "Text", Type = "string" }] }
    Rpcs.Muttered = { Kind = "Multicast", Range = 10 }
    [Abilities]
    Channel = { Script = "channel.lua", Parameters.Seconds = { Type = "int" } }
  )",
      {{"game.lua",
        TakesOrders() + "function T:OnLeave(_, reason) print('leave', reason) end " + game_script},
       {"channel.lua", "function T:ExecuteRemote(run) run:WaitForDelay(run.Parameters.Seconds) end"},
       {"player.lua", "function T:Say(_, n) self:Told(n) self:Said(n) end"}});
}

inline HarnessOptions WithEdges(size_t edges) { return {.edges = edges}; }

struct ClusterStage : Stage {
  explicit ClusterStage(const HarnessOptions& options = WithEdges(2), const std::string& game_script = "")
      : Stage(CountingGame(game_script), options) {}

  SimulatedCluster& Cluster() { return *GetHarness().Cluster(); }
  SimulatedCluster::Edge& Edge(size_t index) { return Cluster().Edges()[index]; }
  SimulatedCluster::Edge& AddEdge() { return Cluster().AddEdge({.auth = {.server_key = key}}); }

  // By the edges' names.
  std::map<std::string, size_t> ClientsByEdge() {
    std::map<std::string, size_t> counts;
    for (const EdgeReport& edge : Cluster().World().Report().edges) counts[edge.name] = edge.clients;
    return counts;
  }

  // From now on each says the next number on every third frame.
  void StartCounting(std::vector<const Viewer*> viewers) {
    each_frame = [this, viewers = std::move(viewers)] {
      if (GetWorld().Now().value % 3 != 0) return;
      ++counted;
      for (const Viewer* viewer : viewers) REQUIRE(viewer->Call(viewer->client.Pawn(), "Say", {counted}));
    };
  }

  std::vector<int64_t> StopCounting() {
    each_frame = nullptr;
    Run(4s);
    std::vector<int64_t> numbers(static_cast<size_t>(counted));
    std::iota(numbers.begin(), numbers.end(), 1);
    return numbers;
  }

  Key key = GetHarness().ServerKey();
  int64_t counted = 0;
};

inline std::vector<int64_t> Heard(const Viewer& viewer, const std::string& rpc, const Viewer& speaker) {
  std::vector<int64_t> numbers;
  for (const on::Called& call : viewer.All<on::Called>()) {
    if (call.actor == speaker.client.Pawn() && viewer.client.Game().Type(call.type).Rpc(call.rpc).name == rpc)
      numbers.push_back(std::get<int64_t>(call.arguments.at(0)));
  }
  return numbers;
}

// Each has heard every number of its own and of the other's, once and in order, and sees the world as it is.
inline void CheckNothingLost(ClusterStage& stage, const Viewer& one, const Viewer& other) {
  const std::vector<int64_t> numbers = stage.StopCounting();
  for (const auto& [viewer, speaker] : {std::pair(&one, &other), {&other, &one}}) {
    CHECK(Heard(*viewer, "Told", *viewer) == numbers);
    CHECK(Heard(*viewer, "Said", *speaker) == numbers);
    CHECK(stage.Difference(*viewer) == "");
  }
  CHECK(stage.log == "");
}

}  // namespace throng
