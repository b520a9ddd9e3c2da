// How a server ends: it may drain first, then sees its clients off, waits for the game's last requests, and
// tells Agones.
#pragma once

#include <optional>

#include "server/backend/agones.h"
#include "server/config/settings/settings.h"
#include "server/threads/running_server.h"

namespace throng {

class Lifetime {
 public:
  // The settings are the live ones.
  Lifetime(RunningServer& running, const Settings& settings, std::optional<uint16_t> agones_port);

  // For SIGTERM or SIGINT.
  void Stop(bool drains, Instant now);

  // Returns false when it is time to exit.
  bool Poll(Instant now);
  // An error if a world has had to stop.
  Result<> Outcome() const { return failure_ ? Result<>(*failure_) : Result<>(); }

 private:
  enum class Stage : uint8_t { kServing, kDraining, kClosing, kSaving, kOver };

  void Enter(Stage stage, Instant now);
  void Advance(Instant now, const TickStats& tick);
  void CheckCluster(Instant now);

  RunningServer& running_;
  const Settings& settings_;
  std::optional<Agones> agones_;
  Stage stage_ = Stage::kServing;
  Instant entered_;
  bool is_signalled_ = false;
  std::optional<Error> failure_;
};

}  // namespace throng
