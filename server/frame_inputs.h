// All that reaches the world from outside on one frame. With the game and the seed, these decide a run.
#pragma once

#include <optional>
#include <vector>

#include "server/content/backend_messages.h"
#include "server/content/content.h"
#include "server/frame/commands.h"
#include "server/gameplay/script_scheduler.h"
#include "server/scripting/sandbox/call_timer.h"

namespace throng {

struct FrameInputs {
  CommandBatch batch;

  // Where the clock stopped the scripts. A replay gives them, and a live frame leaves them here.
  ScriptScheduler::Cutoffs cutoffs;
  std::vector<StoppedCall> stopped_calls;

  // Only on a tick.
  std::optional<ScriptSources> scripts;
  std::shared_ptr<const GameDefinition> tuning;
  std::optional<std::vector<Value>> game_settings;
  std::vector<BackendReply> replies;
  std::vector<OperatorMessage> messages;
  bool stop = false;           // every client's leave is in this batch or an earlier one
  bool takes_navmesh = false;  // that another thread has built
};

}  // namespace throng
