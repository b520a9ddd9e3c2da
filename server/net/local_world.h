// The world, for a shard in the same process.
#pragma once

#include <atomic>

#include "server/auth/admission.h"
#include "server/net/world_access.h"

namespace throng {

class LocalWorld final : public WorldAccess {
 public:
  LocalWorld(Seats& seats, Admission& admission) : seats_(seats), admission_(admission) {}

  void SetOverloaded(bool is_overloaded) { is_overloaded_ = is_overloaded; }

  WorldStatus Status() const override { return {seats_.AllowsResuming(), is_overloaded_}; }
  void Ask(SeatRequest request) override { admission_.Serve(std::move(request)); }
  std::vector<SeatAnswer> TakeAnswers(uint16_t shard, FrameNumber /*next_frame*/) override {
    return seats_.TakeAnswers(shard, shard + 1);
  }
  void Abandon(PlayerId player) override { seats_.End(player, {DisconnectReason::kOverloaded}); }

 private:
  Seats& seats_;
  Admission& admission_;
  std::atomic<bool> is_overloaded_ = false;
};

}  // namespace throng
