// The demo game, on the in-process harness.
#pragma once

#include "server/config/game_files/game_loader.h"
#include "tests/support/spells.h"

namespace throng {

struct Arena : Stage {
  explicit Arena(const HarnessOptions& options = {}) : Arena(options, Content()) {}
  Arena(const HarnessOptions& options, const GameContent& content) : Stage(options, content) {}

  static const GameContent& Content() {
    static const GameContent content = *LoadGame(THRONG_SOURCE_DIR "/config/arena");
    return content;
  }

  void Call(const Viewer& viewer, ActorId actor, const std::string& rpc, const List& arguments = {}) {
    REQUIRE(ErrorOf(viewer.Call(actor, rpc, arguments)) == "(no error)");
    Run(1s);
  }

  void Bring(const Viewer& viewer, ActorId to) {
    GetWorld().SetPose(viewer.client.Pawn(), GetWorld().PoseOf(to));
  }
};

}  // namespace throng
