// The language of `throng client`: it runs commands on a client, and prints the client's events as JSON.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "client/client.h"
#include "tools/console/ability_console.h"
#include "tools/console/json_value.h"
#include "tools/console/montage_console.h"
#include "tools/console/watcher.h"
#include "tools/harness/rate_meter.h"
#include "tools/report.h"

namespace throng {

class Console {
 public:
  explicit Console(Client& client) : client_(client) {}

  // Call it after every Update.
  void Observe(Instant now);

  // Whether the client is ready and no `wait` is running.
  bool TakesCommands() const { return client_.State() == ClientState::kReady && now_ >= resume_at_; }

  void Run(std::string_view line);
  static void Complain(const std::string& message);

 private:
  Result<> Wait(Arguments& arguments);
  Result<> Stats(Arguments& arguments);
  Result<> List(Arguments& arguments);
  Result<> Get(Arguments& arguments);
  Result<> Watch(Arguments& arguments);
  Result<> Move(Arguments& arguments);
  Result<> Jump(Arguments& arguments);
  Result<> Face(Arguments& arguments);
  Result<> Look(Arguments& arguments);

  Result<> Steer(const MoveInput& input);
  Result<> Set(Arguments& arguments);
  Result<> Call(Arguments& arguments);
  Result<> SetCaps(Arguments& arguments);
  Result<> SetPriority(Arguments& arguments);
  Result<> ChangeOrigin(Arguments& arguments);

  Result<const Actor*> ParseActor(std::string_view word) const { return FindActor(client_, word); }
  Result<Origin> ParseOrigin(Arguments& arguments) const;

  void Print(const ClientEvent& event);
  static void PrintPawn(const char* event, ActorId pawn);
  void NoteFrameGaps();

  Client& client_;
  AbilityConsole abilities_{client_};
  MontageConsole montages_{client_};
  Watcher watcher_{client_};
  Instant now_;
  Instant resume_at_;

  std::optional<RateMeter> meter_;
  uint64_t corrections_seen_ = 0;
  double snapshots_seen_ = 0;
  Instant last_snapshot_;
  std::vector<Duration> frame_gaps_;
  std::vector<ClientEvent> early_calls_;
};

}  // namespace throng
