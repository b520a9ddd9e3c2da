// The thread of one shard, and the way in which others put a question to it.
#pragma once

#include <atomic>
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
  using Errand = std::function<void(Shard&)>;

  bool Post(Errand errand);
  void Run(const std::stop_token& stop);
  void Attend();

  Shard& shard_;
  bool sheds_load_;
  Duration work_{};
  std::atomic<State> state_ = State::kOpen;

  mutable std::mutex mutex_;
  std::vector<Errand> errands_;
  ShardStats stats_;
  std::jthread thread_;
};

}  // namespace throng
