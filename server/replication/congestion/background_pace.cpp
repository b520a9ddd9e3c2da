#include "server/replication/congestion/background_pace.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "protocol/background/motion_history.h"

namespace throng {
namespace {

// Of its share. Twice as many deltas take about this many times the bytes.
constexpr double kFullLoad = 0.95;
constexpr double kSafeLoad = 0.9;
constexpr double kCostOfDoubling = 1.3;

// By slowness: the background slows down above the first, and speeds up below the second. A lag is how many
// times too slow the midground is.
constexpr std::array<double, kMaxSlowness + 1> kMostLag{1.4, 1.8, 6.4, kFramesPerSecond};
constexpr std::array<double, kMaxSlowness + 1> kLeastLag{0, 1.2, 1.2, 2.2};
constexpr double kUnhinderedLag = 1.2;
constexpr double kLagGain = 0.3;

// The first deltas at a new slowness are long, and a link's limit wavers.
constexpr int kPatientPeriods = 2;

// A slowness that had to be given up within this long is tried again only once the midground has been
// unhindered for so many periods.
constexpr int kTrialFrames = 8 * kFramesPerSecond;
constexpr int kPeriodsOfProof = 4;

}  // namespace

bool BackgroundPace::Judge(FrameNumber now, const ByteBudget& budget) {
  const ByteBudget::Account account = budget.Background();
  const auto [offered, spent] = std::exchange(account_, account);
  double load = 1.0 * (account.spent - spent) / std::max(account.offered - offered, 1U);
  const double last_lag =
      1.0 * std::max(std::exchange(midground_turns_, 0), 1) / std::max(std::exchange(midground_sends_, 0), 1);
  const bool is_unhindered = last_lag < kUnhinderedLag;
  midground_share_ = std::lerp(midground_share_, 1 / last_lag, kLagGain);
  const double lag = 1 / midground_share_;
  unhindered_periods_ = is_unhindered ? unhindered_periods_ + 1 : 0;
  if (unhindered_periods_ >= kPeriodsOfProof) least_slowness_ = 0;
  const int before = slowness_;
  if (load > kFullLoad || std::min(lag, last_lag) > kMostLag[slowness_]) {
    if (--patience_ < 0) slowness_ = std::min(slowness_ + 1, kMaxSlowness);
    patience_ = std::max(patience_, 0);
  } else {
    patience_ = kPatientPeriods;
    // Only a midground at its full rate shows that there is room for more than one step.
    while (slowness_ > least_slowness_ && (load *= kCostOfDoubling) <= kSafeLoad &&
           (is_unhindered || (slowness_ == before && lag < kLeastLag[slowness_])))
      --slowness_;
  }
  if (slowness_ < before) trial_end_ = now + kTrialFrames;
  if (slowness_ > before && now < std::exchange(trial_end_, {})) {
    least_slowness_ = slowness_;
    unhindered_periods_ = 0;
  }
  next_judgement_ = now + std::max(kFramesPerSecond, kFramesPerUpdate.background << slowness_);
  return slowness_ != before;
}

}  // namespace throng
