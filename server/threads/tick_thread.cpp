#include "server/threads/tick_thread.h"

#include <asio/io_context.hpp>
#include <asio/steady_timer.hpp>
#include <pthread.h>
#include <spdlog/spdlog.h>

#include "server/base/clock.h"
#include "server/threads/wake_schedule.h"

namespace throng {

TickThread::TickThread(Server& server, Crowd& crowd, Recorder* recorder, bool sheds_load)
    : server_(server),
      crowd_(crowd),
      recorder_(recorder),
      sheds_load_(sheds_load),
      shared_stats_{.last_wake = ReadClock()},
      thread_([this](const std::stop_token& stop) { Run(stop); }) {}

TickStats TickThread::Stats() const {
  const std::scoped_lock lock(mutex_);
  return shared_stats_;
}

void TickThread::Run(const std::stop_token& stop) {
  pthread_setname_np(pthread_self(), "tick");
  asio::io_context io;
  asio::steady_timer timer(io);
  WakeSchedule schedule(ReadClock());
  while (!stop.stop_requested()) {
    timer.expires_at(schedule.Due());
    timer.async_wait([&](const asio::error_code& /*never_cancelled*/) { Wake(schedule.Due()); });
    io.run();
    io.restart();
    if (schedule.Advance(ReadClock())) ++stats_.overruns;
    const std::scoped_lock lock(mutex_);
    shared_stats_ = stats_;
  }
  server_.Workers().AwaitJob();
}

void TickThread::Wake(Instant due) {
  const Instant start = stats_.last_wake = ReadClock();
  auto end_phase = [this, phase = stats_.phases.begin()]() mutable {
    const Instant began = std::exchange(stats_.last_wake, ReadClock());
    phase++->Note(stats_.last_wake - began);
  };

  FrameInputs& inputs = server_.Gather();
  stats_.is_recording = recorder_ != nullptr && recorder_->IsRecording();
  FrameInputs recorded = stats_.is_recording ? inputs : FrameInputs{};
  end_phase();

  server_.Simulate(inputs);
  recorded.cutoffs = inputs.cutoffs;
  recorded.stopped_calls = inputs.stopped_calls;
  crowd_.Step();
  end_phase();

  const EndedFrame frame = server_.EndFrame(due);
  server_.Workers().Start([this, frame] { server_.Publish(frame); });
  if (stats_.is_recording) recorder_->Add({std::move(recorded), frame.state, frame.events});
  Count(*frame.events);
  end_phase();

  const Duration work = stats_.last_wake - start;
  stats_.wakes.Note(work);
  if (sheds_load_ && server_.NoteLoad(work))
    spdlog::warn("the tick {}", server_.IsOverloaded()
                                    ? "is overloaded: joins are refused, and the far levels' rates halved"
                                    : "has recovered");
}

void TickThread::Count(const FrameEvents& events) {
  for (const Notice& notice : events.notices) {
    if (const auto* refusal = std::get_if<event::CallRefused>(&notice.body))
      ++stats_.call_refusals[IndexOf(refusal->reason)];
    if (const auto* judged =
            std::get_if<ability_message::AbilityJudged>(std::get_if<AbilityMessage>(&notice.body)))
      ++stats_.verdicts[IndexOf(judged->verdict)];
  }
  const ScriptHost& scripts = server_.Scripts();
  stats_.actors = server_.GetWorld().ActorCount();
  stats_.refused = server_.GetSimulation().Refused();
  stats_.script_failures = scripts.Failures();
  stats_.script_time = scripts.TimeSpent();
  stats_.services.assign(scripts.Services().begin(), scripts.Services().end());
  if (events.frame.value % (kFramesPerSecond / 4) == 0)
    stats_.scripts = std::make_shared<const ScriptReport>(scripts.Report());
  stats_.client_frames += std::max(server_.ClientCount() - server_.GetSeats().Suspended(), 0);
  stats_.has_stopped = server_.HasStopped();
}

}  // namespace throng
