#include "server/gameplay/script_scheduler.h"

#include <algorithm>
#include <utility>

#include "common/base/ids.h"

namespace throng {
namespace {

// A turn may also be long because the whole process was held up.
constexpr ScriptScheduler::Time kLongestDebt = std::chrono::seconds(1);

}  // namespace

void ScriptScheduler::BeginFrame(Cutoffs recorded) {
  cutoffs_ = stopwatch == nullptr ? std::move(recorded) : Cutoffs();
  questions_ = 0;
  used_ = {};
}

ScriptScheduler::Cutoffs ScriptScheduler::EndFrame() {
  hungry_ = {cutoffs_.size(), hungry_[0]};
  return stopwatch != nullptr ? std::exchange(cutoffs_, {}) : Cutoffs();
}

ScriptBudget::ScriptBudget(ScriptScheduler& scheduler, Work work)
    : scheduler_(scheduler), debt_(scheduler.debts_[IndexOf(work)]), first_work_(scheduler.work_done()) {
  if (scheduler.stopwatch == nullptr) return;
  start_ = scheduler.stopwatch();
  const ScriptScheduler::Time even =
      ScriptScheduler::kPerFrame / std::max<int>(static_cast<int>(scheduler.hungry_[1]), 1);
  share_ =
      std::max(std::min(even, ScriptScheduler::kPerFrame - scheduler.used_), ScriptScheduler::kLeastShare);
}

ScriptBudget::~ScriptBudget() {
  if (scheduler_.stopwatch == nullptr) return;
  const bool ran_scripts = scheduler_.work_done() != first_work_;
  const ScriptScheduler::Time taken = ran_scripts ? scheduler_.stopwatch() - start_ : ScriptScheduler::Time();
  scheduler_.used_ += taken;
  const ScriptScheduler::Time most =
      debt_ == ScriptScheduler::Time() ? ScriptScheduler::kMaxDebt : kLongestDebt;
  debt_ = std::clamp(debt_ + taken - ScriptScheduler::kLongestTurn, ScriptScheduler::Time(), most);
}

bool ScriptBudget::IsLeft() const {
  const double work_done = scheduler_.work_done();
  if (is_cut_off_ || work_done - first_work_ >= kBudgets) return false;
  const uint32_t question = scheduler_.questions_++;
  if (scheduler_.stopwatch == nullptr) {
    is_cut_off_ = std::ranges::binary_search(scheduler_.cutoffs_, question);
  } else if (IsTimeUp(work_done)) {
    is_cut_off_ = true;
    scheduler_.cutoffs_.push_back(question);
  }
  return !is_cut_off_;
}

// The stopwatch is read only after a script has run, so work with none is never cut off.
bool ScriptBudget::IsTimeUp(double work_done) const {
  if (debt_ > ScriptScheduler::kMaxDebt) return true;
  return std::exchange(timed_work_, work_done) != work_done && scheduler_.stopwatch() - start_ >= share_;
}

}  // namespace throng
