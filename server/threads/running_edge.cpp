#include "server/threads/running_edge.h"

#include <pthread.h>

#include "server/base/clock.h"

namespace throng {
namespace {

// After a frame's arrival. On a short link the commands then reach the world just before its next.
constexpr Duration kSendDelay = std::chrono::milliseconds(10);
constexpr Duration kReportInterval = std::chrono::milliseconds(500);

}  // namespace

RunningEdge::RunningEdge(EdgeLink& link, NatsBroker& broker, bool sheds_load)
    : link_(link),
      broker_(broker),
      sheds_load_(sheds_load),
      last_wake_(ReadClock()),
      thread_([this](const std::stop_token& stop) { Run(stop); }) {}

void RunningEdge::Run(const std::stop_token& stop) {
  pthread_setname_np(pthread_self(), "link");
  Instant next_send = ReadClock();
  Instant next_report = next_send;
  for (FrameNumber next_frame; !stop.stop_requested(); broker_.Wait(next_send - ReadClock())) {
    const std::scoped_lock lock(mutex_);
    const Instant now = last_wake_ = ReadClock();
    link_.Receive(now);
    if (server_ != link_.GetServer()) RunNewShards();
    if (server_ && std::exchange(next_frame, server_->NextFrame()) != server_->NextFrame())
      next_send = std::min(next_send, now + kSendDelay);
    if (now < next_send) continue;
    next_send = now + DurationOfFrames(1) + kSendDelay / 4;
    PassQuestionsOn();
    if (now >= next_report) {
      next_report = now + kReportInterval;
      link_.Report(StatsOf(shards_));
    }
    link_.Send();
  }
}

void RunningEdge::RunNewShards() {
  of_earlier_sessions_.Add(StatsOf(shards_));
  shards_.clear();
  if (server_) server_->Retire();
  server_ = link_.GetServer();
  for (const auto& shard : server_->Shards()) shards_.emplace_back(*shard, sheds_load_);
}

void RunningEdge::PassQuestionsOn() {
  for (const to_edge::ViewQuestion& question : link_.TakeQuestions()) {
    const auto answer = [this, question](const Shard& shard) {
      const std::scoped_lock lock(answers_mutex_);
      answers_.push_back({question.number, shard.ReportView(question.connection)});
    };
    const std::optional<size_t> shard = server_->ShardOf(question.connection);
    if (!shard || !shards_[*shard].Post(answer)) link_.Answer({question.number});
  }
  const std::scoped_lock lock(answers_mutex_);
  for (to_world::ViewAnswer& answer : std::exchange(answers_, {})) link_.Answer(std::move(answer));
}

EdgeStatus RunningEdge::Status() const {
  const std::scoped_lock lock(mutex_);
  EdgeStatus status{.server = server_,
                    .last_wake = last_wake_,
                    .is_serving = link_.IsServing(),
                    .is_draining = link_.IsDraining(),
                    .has_broker = broker_.IsConnected(),
                    .round_trip = link_.RoundTrip(),
                    .shards = StatsOf(shards_),
                    .link = link_.Stats(),
                    .failure = link_.Failure() ? link_.Failure() : broker_.Failure()};
  status.shards.Add(of_earlier_sessions_);
  for (const ShardThread& shard : shards_) status.clients += shard.OpenConnections();
  if (const auto coded = server_ ? server_->Feed().Newest() : nullptr)
    status.lag = std::max(ReadClock() - coded->epoch - DurationOfFrames(coded->frame->number.value + 1),
                          Duration::zero());
  return status;
}

void RunningEdge::Drain() {
  const std::scoped_lock lock(mutex_);
  link_.Drain();
}

void RunningEdge::Close() {
  const std::scoped_lock lock(mutex_);
  link_.Close();
}

}  // namespace throng
