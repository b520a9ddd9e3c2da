// The thread that owns all actors. An Asio timer wakes it once a frame.
#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <thread>
#include <vector>

#include "server/base/histogram.h"
#include "server/crowd/crowd.h"
#include "server/recording/recorder.h"
#include "server/server.h"

namespace throng {

inline constexpr auto kTickPhaseNames = std::to_array<std::string_view>({"gather", "simulate", "publish"});

// The counts are since the start.
struct TickStats {
  Instant last_wake;  // when it ended
  Histogram wakes;
  std::array<Histogram, kTickPhaseNames.size()> phases;
  uint64_t overruns = 0;

  size_t actors = 0;
  Refusals refused;
  std::array<uint64_t, IndexOf(Verdict::kNoLineOfSight) + 1> verdicts{};
  std::array<uint64_t, IndexOf(RpcRefusal::kBusy) + 1> call_refusals{};

  uint64_t script_failures = 0;
  std::chrono::nanoseconds script_time{};
  std::vector<ServiceStats> services;
  std::shared_ptr<const ScriptReport> scripts =
      std::make_shared<const ScriptReport>();  // up to a quarter of a second old
  uint64_t client_frames = 0;                  // the connected clients of each frame, added up

  bool is_recording = false;
  bool has_stopped = false;

  size_t PendingRequests() const {
    size_t pending = 0;
    for (const ServiceStats& service : services) pending += service.pending;
    return pending;
  }
};

class TickThread {
 public:
  // Runs until destroyed. The recorder may be null.
  TickThread(Server& server, Crowd& crowd, Recorder* recorder, bool sheds_load);

  // As of the last wake, for any thread.
  TickStats Stats() const;

 private:
  void Run(const std::stop_token& stop);
  void Wake(Instant due);
  void Count(const FrameEvents& events);

  Server& server_;
  Crowd& crowd_;
  Recorder* recorder_;
  bool sheds_load_;
  TickStats stats_;

  mutable std::mutex mutex_;
  TickStats shared_stats_;
  std::jthread thread_;
};

}  // namespace throng
