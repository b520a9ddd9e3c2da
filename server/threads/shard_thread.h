// The thread of one shard, and the way in which others put a question to it.
#pragma once

#include <algorithm>
#include <atomic>
#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "server/net/shard.h"

namespace throng {

class ShardThread {
 public:
  static constexpr Duration kAnswerLimit = std::chrono::seconds(3);
  static constexpr size_t kMaxErrands = 64;

  // Runs until destroyed.
  ShardThread(Shard& shard, bool sheds_load);

  // The rest are for any thread.
  ShardStats Stats() const;
  size_t OpenConnections() const { return open_connections_; }

  // Returns false if too many are waiting.
  using Errand = std::function<void(Shard&)>;
  bool Post(Errand errand);

  // Nothing if no answer comes in time. The question may still run after that, so it must own what it uses.
  template <class Question, class Answer = std::invoke_result_t<Question, Shard&>>
  std::optional<Answer> Ask(Question question) {
    const auto task = std::make_shared<std::packaged_task<Answer(Shard&)>>(std::move(question));
    std::future<Answer> answer = task->get_future();
    if (!Post([task](Shard& shard) { (*task)(shard); }) ||
        answer.wait_for(kAnswerLimit) != std::future_status::ready)
      return std::nullopt;
    return std::optional<Answer>(std::in_place, answer.get());
  }

  // It is closed once the tick thread has been told that all have left, and empty once they have acknowledged
  // it.
  enum class State : uint8_t { kOpen, kClosing, kClosed, kEmpty };
  void Close();
  State GetState() const { return state_; }

 private:
  void Run(const std::stop_token& stop);
  void Attend();

  Shard& shard_;
  bool sheds_load_;
  Duration work_{};
  std::atomic<State> state_ = State::kOpen;
  std::atomic<size_t> open_connections_ = 0;

  mutable std::mutex mutex_;
  std::vector<Errand> errands_;
  ShardStats stats_;
  std::jthread thread_;
};

inline ShardStats StatsOf(const std::deque<ShardThread>& shards) {
  ShardStats all;
  for (const ShardThread& shard : shards) all.Add(shard.Stats());
  return all;
}

inline bool AreAll(const std::deque<ShardThread>& shards, ShardThread::State at_least) {
  return std::ranges::all_of(shards, [&](const ShardThread& shard) { return shard.GetState() >= at_least; });
}

}  // namespace throng
