// Turns a client's events, and the hooks of its executions, into one list for a game to poll.
#pragma once

#include <map>
#include <vector>

#include "client/abilities/ability.h"
#include "client/api/conversions.h"
#include "client/client.h"

namespace throng::api {

class EventQueue {
 public:
  // Before its first update.
  void Attach(Client& client);

  // Around each ClientHost::Update.
  void BeginUpdate();
  void EndUpdate(ExportedData& exports);

  const throng_event* Poll() { return polled_ < events_.size() ? &events_[polled_++] : nullptr; }

  // Null once it has ended.
  Execution* FindExecution(throng_execution number) const;
  throng_execution LastPredicted() const { return last_predicted_; }

 private:
  class AbilityHooks;
  class Translator;

  // Of an execution.
  struct Moment {
    size_t events_before = 0;  // of the client's, in the same update
    int32_t kind = 0;
    throng_execution execution = 0;
    bool is_predicted = false;
    Cast cast;
    std::string detail;
  };

  struct Running {
    Execution* execution = nullptr;
    throng_execution number = 0;
    bool is_predicted = false;
  };

  void Begin(Execution& execution, bool is_predicted);
  void Note(int32_t kind, const Execution& execution, std::string_view detail = {});

  Client* client_ = nullptr;
  bool is_updating_ = false;
  std::vector<Moment> moments_;
  std::map<const Execution*, Running> running_;
  throng_execution last_number_ = 0;
  throng_execution last_predicted_ = 0;

  // An actor may be gone by the time that its events are read.
  std::map<ActorId, TypeId> types_;

  std::vector<throng_event> events_;
  size_t polled_ = 0;
};

}  // namespace throng::api
