#include "server/gameplay/script_scheduler.h"

#include <algorithm>
#include <utility>

#include "common/base/ids.h"

namespace throng {
namespace {

// A turn may also be long because the whole process was held up.
constexpr ShareOut::Time kLongestDebt = std::chrono::seconds(1);

}  // namespace

void ShareOut::BeginFrame(Cutoffs recorded) {
  cutoffs_ = stopwatch == nullptr ? std::move(recorded) : Cutoffs();
  questions_ = 0;
  used_ = {};
}

ShareOut::Cutoffs ShareOut::EndFrame() {
  hungry_ = {cutoffs_.size(), hungry_[0]};
  return stopwatch != nullptr ? std::exchange(cutoffs_, {}) : Cutoffs();
}

Allowance::Allowance(ShareOut& share_out, Work work)
    : share_out_(share_out), debt_(share_out.debts_[IndexOf(work)]), first_work_(share_out.work_done()) {
  if (share_out.stopwatch == nullptr) return;
  start_ = share_out.stopwatch();
  const ShareOut::Time even = ShareOut::kPerFrame / std::max<int>(static_cast<int>(share_out.hungry_[1]), 1);
  share_ = std::max(std::min(even, ShareOut::kPerFrame - share_out.used_), ShareOut::kLeastShare);
}

Allowance::~Allowance() {
  if (share_out_.stopwatch == nullptr) return;
  const bool ran_scripts = share_out_.work_done() != first_work_;
  const ShareOut::Time taken = ran_scripts ? share_out_.stopwatch() - start_ : ShareOut::Time();
  share_out_.used_ += taken;
  const ShareOut::Time most = debt_ == ShareOut::Time() ? ShareOut::kMaxDebt : kLongestDebt;
  debt_ = std::clamp(debt_ + taken - ShareOut::kLongestTurn, ShareOut::Time(), most);
}

bool Allowance::IsLeft() const {
  const double work_done = share_out_.work_done();
  if (is_cut_off_ || work_done - first_work_ >= kBudgets) return false;
  const uint32_t question = share_out_.questions_++;
  if (share_out_.stopwatch == nullptr) {
    is_cut_off_ = std::ranges::binary_search(share_out_.cutoffs_, question);
  } else if (IsTimeUp(work_done)) {
    is_cut_off_ = true;
    share_out_.cutoffs_.push_back(question);
  }
  return !is_cut_off_;
}

// The stopwatch is read only after a script has run, so work with none is never cut off.
bool Allowance::IsTimeUp(double work_done) const {
  if (debt_ > ShareOut::kMaxDebt) return true;
  return std::exchange(timed_work_, work_done) != work_done && share_out_.stopwatch() - start_ >= share_;
}

}  // namespace throng
