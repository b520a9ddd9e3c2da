#include "server/scripting/sandbox/call_timer.h"

#include <algorithm>
#include <utility>

namespace throng {

void CallTimer::BeginFrame(std::vector<StoppedCall> recorded) {
  stopped_ = stopwatch_ == nullptr ? std::move(recorded) : std::vector<StoppedCall>();
  is_in_frame_ = true;
  here_ = {};
}

std::vector<StoppedCall> CallTimer::EndFrame() {
  is_in_frame_ = false;
  return stopwatch_ != nullptr ? std::exchange(stopped_, {}) : std::vector<StoppedCall>();
}

void CallTimer::BeginCall() {
  here_ = {here_.call + 1, 0};
  counted_ = earned_ = {};
  instructions_ = 0;
  next_check_ = kInstructionsPerCheck;
  is_stopped_ = false;
  if (stopwatch_ != nullptr) last_reading_ = stopwatch_();
}

void CallTimer::EndCall() {
  if (stopwatch_ != nullptr) ReadInterval();
}

void CallTimer::Check() {
  next_check_ = instructions_ + kInstructionsPerCheck;
  if (!is_in_frame_) return;
  ++here_.check;
  if (stopwatch_ == nullptr) {
    const auto recorded = std::ranges::lower_bound(stopped_, here_.call, {}, &StoppedCall::call);
    is_stopped_ =
        recorded != stopped_.end() && recorded->call == here_.call && recorded->check == here_.check;
    return;
  }
  counted_ += std::min(ReadInterval(), kLongestInterval);
  is_stopped_ = counted_ > std::max(kLongestCall, earned_);
  if (is_stopped_) stopped_.push_back(here_);
}

CallTimer::Time CallTimer::ReadInterval() {
  const Time before = std::exchange(last_reading_, stopwatch_());
  time_spent_ += last_reading_ - before;
  return last_reading_ - before;
}

}  // namespace throng
