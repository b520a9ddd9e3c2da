// The views of one shard. It turns frames into each client's messages, and never sees the live world.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "protocol/messages/unreliable_messages.h"
#include "protocol/transport/transport.h"
#include "server/base/histogram.h"
#include "server/replication/frame_feed.h"
#include "server/replication/ranking/view_rules.h"
#include "server/replication/view_report.h"

namespace throng {

class EventIndex;
class View;
struct ViewWorkspace;

class Replicator {
 public:
  // Each client's stream has had `welcome_bytes` when its view opens.
  Replicator(const GameTypes& game, Transport& transport, size_t welcome_bytes);
  ~Replicator();

  // Opens a view on the frame that the next Replicate will be given.
  void Open(ConnectionId connection, ActorId pawn, const Frame& frame);
  void Close(ConnectionId connection);

  // Does nothing if the connection has no view.
  void Change(ConnectionId connection, const RelevancyChange& change, Author author);

  // The view must be open. Only its last receipt before a Replicate counts, since each repeats the recent
  // ones.
  void Acknowledge(ConnectionId connection, const message::Receipt& receipt) {
    receipts_[connection.index] = receipt;
  }

  // Queues every view's messages, and returns the clients that are too slow to keep.
  std::vector<ConnectionId> Replicate(const FrameFeed::Delivery& delivery, bool sheds_load);

  // The view must be open, and the frame no older than the last one replicated.
  ViewReport Report(ConnectionId connection, std::shared_ptr<const CodedFrame> coded) const;

  const ChannelBytes& BytesSent() const;
  const PerLevel<Histogram>& UpdateAges() const;

 private:
  struct Shelf;

  std::optional<View>& PlaceOf(ConnectionId connection);

  std::unique_ptr<ViewWorkspace> workspace_;
  std::unique_ptr<EventIndex> event_index_;
  // Views lie side by side in memory, by the connection's index. Those that are not open are null.
  std::vector<std::unique_ptr<Shelf>> shelves_;
  std::vector<View*> views_;
  std::vector<std::optional<message::Receipt>> receipts_;  // apart, so that taking one touches no view
  size_t passes_ = 0;
  std::vector<StreamMessage> roster_;  // of the coming frame, once a view has opened on it
};

}  // namespace throng
