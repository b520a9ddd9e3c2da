// The views of one shard. It turns frames into each client's messages, and never sees the live world.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "protocol/messages/unreliable_messages.h"
#include "protocol/transport/transport.h"
#include "server/base/histogram.h"
#include "server/frame/commands.h"
#include "server/replication/frame_feed.h"
#include "server/replication/handover.h"
#include "server/replication/view_report.h"

namespace throng {

class EventIndex;
class View;
struct ViewWorkspace;

// A small index, reused once its view has closed.
enum class ViewId : uint32_t {};

class Replicator {
 public:
  Replicator(const GameTypes& game, Transport& transport);
  ~Replicator();

  // The view opens when the frames report that entry.
  ViewId Expect(Arrival arrival);
  // For a lost connection. The view then closes by itself, once it has handed over or its player has left.
  std::shared_ptr<Handover> Suspend(ViewId id);
  void Close(ViewId id);
  // Closes the suspended views, which have missed events, and returns their players.
  std::vector<PlayerId> CloseSuspended();

  // These need a view that is open.
  void Change(ViewId id, const RelevancyChange& change);
  // Only its last receipt before a Replicate counts, since each repeats the recent ones.
  void Acknowledge(ViewId id, const message::Receipt& receipt) { receipts_[IndexOf(id)] = receipt; }
  void Append(ViewId id, StreamMessage message);
  // Moves on the frame up to which the client is known to have all its notices, if it can, and fills in the
  // origin.
  void Settle(ViewId id, ClientProgress& progress);
  // The frame is no older than the last one replicated.
  ViewReport Report(ViewId id, std::shared_ptr<const CodedFrame> coded) const;

  // Queues every view's messages, and returns the clients that are too slow to keep.
  std::vector<PeerId> Replicate(const FrameFeed::Delivery& delivery, bool sheds_load);

  const ChannelBytes& BytesSent() const;
  const PerLevel<Histogram>& UpdateAges() const;

 private:
  struct Shelf;

  // What is seldom needed of a view, and all that there is before it opens.
  struct Plan {
    Arrival arrival;
    std::shared_ptr<Handover> handover;  // once it is suspended
    std::optional<StreamMark> mark;      // that its client has yet to pass
  };

  std::optional<View>& PlaceOf(ViewId id);
  std::vector<ViewId> ViewsOf(PlayerId player) const;
  void OpenAndClose(const FrameFeed::Delivery& delivery);
  void GiveOrders(const FrameEvents& events);
  void HandOver();

  std::unique_ptr<ViewWorkspace> workspace_;
  std::unique_ptr<EventIndex> event_index_;
  // Views lie side by side in memory. Those that are not open are null.
  std::vector<std::unique_ptr<Shelf>> shelves_;
  std::vector<View*> views_;
  std::vector<std::optional<message::Receipt>> receipts_;  // apart, so that taking one touches no view
  std::vector<Plan> plans_;
  std::set<ViewId> free_;
  std::set<std::pair<PlayerId, ViewId>> by_player_;  // a player has several while one hands over to the next
  std::set<ViewId> ending_;
  size_t passes_ = 0;
};

}  // namespace throng
