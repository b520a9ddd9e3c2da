#include "server/replication/replicator.h"

#include "server/replication/view.h"

namespace throng {

Replicator::Replicator(const GameDefinition& game, Transport& transport)
    : workspace_(std::make_unique<ViewWorkspace>(game, transport)),
      newsletter_(std::make_unique<Newsletter>(game)) {}
Replicator::~Replicator() = default;

const ChannelBytes& Replicator::BytesSent() const { return workspace_->sent; }

void Replicator::Acknowledge(ConnectionId connection, const message::Receipt& receipt) {
  views_[connection.index]->Acknowledge(receipt);
}

void Replicator::Open(ConnectionId connection, ActorId pawn, const Frame& frame) {
  if (roster_.empty()) roster_ = ComposeRoster(workspace_->game, frame);
  if (connection.index >= views_.size()) views_.resize(connection.index + 1U);
  views_[connection.index] = std::make_unique<View>(connection, pawn, frame, roster_);
}

void Replicator::Close(ConnectionId connection) {
  if (connection.index < views_.size()) views_[connection.index].reset();
  while (!views_.empty() && !views_.back()) views_.pop_back();
}

void Replicator::Change(ConnectionId connection, const RelevancyChange& change, Author author) {
  View* view = connection.index < views_.size() ? views_[connection.index].get() : nullptr;
  if (view != nullptr && view->Connection() == connection) view->Change(change, author);
}

std::vector<ConnectionId> Replicator::Replicate(const FrameFeed::Delivery& delivery, bool sheds_load) {
  workspace_->sheds_load = sheds_load;
  roster_.clear();
  if (views_.empty()) return {};

  for (const auto& events : delivery.events) {
    for (const event::ViewOrdered& order : events->orders)
      Change(order.connection, order.change, Author::kServer);
    if (events->spawns.empty() && events->notices.empty() && events->destroys.empty()) continue;
    newsletter_->Compose(*events);
    for (const auto& view : views_) {
      if (view) view->Hear(*newsletter_, *workspace_);
    }
  }

  std::vector<ConnectionId> too_slow;
  workspace_->foreground.cache.BeginFrame(*delivery.coded);
  workspace_->midground.cache.BeginFrame(*delivery.coded);
  const auto view_at = [this](size_t index) { return index < views_.size() ? views_[index].get() : nullptr; };
  for (size_t index = 0; index < views_.size(); ++index) {
    if (const View* after_next = view_at(index + 2)) Prefetch<View>({after_next, 1});
    if (const View* next = view_at(index + 1)) next->PrefetchFor(delivery.coded->frame->number);
    View* view = view_at(index);
    if (view == nullptr) continue;
    view->Send(*delivery.coded, *workspace_);
    if (view->IsTooSlow()) too_slow.push_back(view->Connection());
  }
  return too_slow;
}

}  // namespace throng
