#include "server/threads/running_server.h"

#include <algorithm>

namespace throng {

std::optional<std::optional<ViewReport>> RunningServer::AskForView(ConnectionId id) {
  if (edges == nullptr)
    return shards[id.shard].Ask([id](const Shard& shard) { return shard.ReportView(id); });
  std::future<std::optional<ViewReport>> answer =
      edges->With([id](WorldLink& link) { return link.AskForView(id); });
  if (answer.wait_for(ShardThread::kAnswerLimit) != std::future_status::ready) return std::nullopt;
  std::optional<ViewReport> view = answer.get();
  if (view) view->coded = server.Feed().Newest();
  const auto is_in_frame = [&](Level level) {
    return std::ranges::all_of(view->near[level].members,
                               [&](Slot slot) { return slot < view->coded->frame->SlotCount(); });
  };
  if (view && (!view->coded || !IsInWorld(view->origin) || !std::ranges::all_of(kNearLevels, is_in_frame)))
    view.reset();
  return std::optional<std::optional<ViewReport>>(std::in_place, std::move(view));
}

}  // namespace throng
