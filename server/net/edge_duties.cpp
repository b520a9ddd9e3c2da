#include "server/net/edge_duties.h"

namespace throng {
namespace {

constexpr size_t kFramesPerReport = kFramesPerSecond / 2;

// In each frame. A client that moves waits for its turn on the next edge, which can always take one a frame.
constexpr size_t kMaxDirectories = 64;
constexpr size_t kMaxHandovers = 1;

}  // namespace

void ReportProgress(Connection& connection, CommandSender& commands, std::optional<RelevancyChange> change) {
  commands.batch.progress.push_back(
      {connection.id, connection.handled, connection.progress.settled, connection.progress.origin, change});
}

void DoEdgeDuties(Connections& connections, const Connections::Parts& parts, size_t turn) {
  const std::shared_ptr<const EdgeDirectory>& edges = connections.Status().edges;
  size_t directories = edges->must_move ? kMaxHandovers : kMaxDirectories;
  for (Connection& connection : connections.All()) {
    if (!connection.IsPlaying()) continue;
    if ((turn + connection.id.index) % kFramesPerReport == 0 && parts.commands.HasRoom()) {
      parts.replicator.Settle(connection.view, connection.progress);
      ReportProgress(connection, parts.commands);
    }
    if (connection.edges == edges || directories == 0) continue;
    --directories;
    connection.edges = edges;
    parts.replicator.Append(connection.view, edges->For(connection.id));
  }
}

}  // namespace throng
