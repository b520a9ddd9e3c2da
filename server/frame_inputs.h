// All that reaches the world from outside on one frame. With the game and the seed, these decide a run.
#pragma once

#include <optional>
#include <vector>

#include "server/frame/commands.h"
#include "server/gameplay/content.h"
#include "server/gameplay/share_out.h"
#include "server/scripting/mail.h"

namespace throng {

struct FrameInputs {
  CommandBatch batch;

  // Where the clock stopped the scripts. A replay gives them, and a live frame leaves them here.
  ShareOut::Cutoffs cutoffs;

  // Only on a tick.
  std::optional<ScriptSources> scripts;
  std::optional<std::vector<Value>> game_settings;
  std::vector<BackendReply> replies;
  std::vector<OperatorMessage> messages;
  bool stop = false;  // every client's leave is in this batch or an earlier one
};

}  // namespace throng
