// What the tests over real ENet share.
#pragma once

#include "tests/support/enet_network.h"
#include "tests/support/games.h"

namespace throng {

inline HarnessOptions OverEnet(uint64_t seed = 1) {
  return {.seed = seed, .make_network = EnetNetwork::Make};
}

inline bool IsReady(const Viewer& viewer) { return viewer.client.State() == ClientState::kReady; }

inline Link Narrow(int kbit_per_second, Duration buffer, double loss = 0.01) {
  Link link = Link::Symmetric(100ms, loss);
  link.down.kbit_per_second = kbit_per_second;
  link.down.buffer = buffer;
  return link;
}

// Runs for that time. Returns the kbit/s that the server sent to all its clients, with every header.
inline double KbitSentOver(Stage& stage, Duration time) {
  const uint64_t before = stage.GetHarness().ServerTraffic().sent;
  stage.Run(time);
  return static_cast<double>(stage.GetHarness().ServerTraffic().sent - before) / 125 / ToSeconds(time);
}

// The server repeats each player's Say to that player.
inline GameFiles EchoGame() {
  return SmallGame(
      "Movement = {}\n"
      "Rpcs.Say = { Kind = 'Server', CallsPerSecond = 1000 }\n"
      "Rpcs.Said = { Kind = 'Client', CallsPerSecond = 1000 }",
      {{"player.lua", "function T:Say() self:Said() end"}});
}

// Every client is told this many lines of this length on each tick.
inline GameFiles ChatGame(int lines, int bytes) {
  return SmallGame(
      "[Types.Chat]\nGroup = 'AlwaysForeground'\nRpcs.Said = { Kind = 'Multicast', CallsPerSecond = 1000, "
      "Arguments = [{ Name = 'Text', Type = 'string', MaxBytes = 1000 }] }",
      {{"game.lua",
        "function T:OnStart() self.chats = {} for i = 1, 10 do self.chats[i] = Throng.Spawn('Chat') end end "
        "function T:OnTick() for i = 1, " +
            std::to_string(lines) + " do self.chats[i % 10 + 1]:Said(('x'):rep(" + std::to_string(bytes) +
            ")) end end"}});
}

}  // namespace throng
