#include "server/replication/replicator.h"

#include <utility>

#include "server/replication/view.h"

namespace throng {

namespace {

// A view's ages are sampled about once a second. A prime, so that the samples fall on every phase of a level.
constexpr size_t kPassesPerSample = 61;

}  // namespace

struct Replicator::Shelf {
  static constexpr size_t kViews = 32;
  std::array<std::optional<View>, kViews> views;
};

Replicator::Replicator(const GameTypes& game, Transport& transport, size_t welcome_bytes)
    : workspace_(std::make_unique<ViewWorkspace>(game, transport, welcome_bytes)),
      event_index_(std::make_unique<EventIndex>(game)) {}
Replicator::~Replicator() = default;

const ChannelBytes& Replicator::BytesSent() const { return workspace_->sent; }
const PerLevel<Histogram>& Replicator::UpdateAges() const { return workspace_->ages; }

ViewReport Replicator::Report(ConnectionId connection, std::shared_ptr<const CodedFrame> coded) const {
  return views_[connection.index]->Report(std::move(coded));
}

std::optional<View>& Replicator::PlaceOf(ConnectionId connection) {
  while (connection.index >= shelves_.size() * Shelf::kViews) shelves_.push_back(std::make_unique<Shelf>());
  return shelves_[connection.index / Shelf::kViews]->views[connection.index % Shelf::kViews];
}

void Replicator::Open(ConnectionId connection, ActorId pawn, const Frame& frame) {
  if (roster_.empty()) roster_ = ComposeRoster(workspace_->game, frame);
  if (connection.index >= views_.size()) views_.resize(connection.index + 1U);
  receipts_.resize(views_.size());
  receipts_[connection.index].reset();
  views_[connection.index] =
      &PlaceOf(connection).emplace(connection, pawn, frame, roster_, workspace_->welcome_bytes);
}

void Replicator::Close(ConnectionId connection) {
  if (connection.index >= views_.size()) return;
  PlaceOf(connection).reset();
  views_[connection.index] = nullptr;
  while (!views_.empty() && views_.back() == nullptr) views_.pop_back();
}

void Replicator::Change(ConnectionId connection, const RelevancyChange& change, Author author) {
  View* view = connection.index < views_.size() ? views_[connection.index] : nullptr;
  if (view != nullptr && view->Connection() == connection) view->Change(change, author);
}

std::vector<ConnectionId> Replicator::Replicate(const FrameFeed::Delivery& delivery, bool sheds_load) {
  workspace_->sheds_load = sheds_load;
  roster_.clear();
  if (views_.empty()) return {};

  // The newest frame's events are heard in the same pass as it is sent, while each view is in the cache.
  bool has_news = false;
  for (const auto& events : delivery.events) {
    for (size_t index = 0; has_news && index < views_.size(); ++index) {
      if (views_[index] != nullptr) views_[index]->Receive(*event_index_, *workspace_);
    }
    for (const event::ViewOrdered& order : events->orders)
      Change(order.connection, order.change, Author::kServer);
    has_news = !events->spawns.empty() || !events->notices.empty() || !events->destroys.empty();
    if (has_news) event_index_->Compose(*events);
  }

  std::vector<ConnectionId> too_slow;
  workspace_->foreground.spans = delivery.coded->spans.foreground;
  workspace_->midground.spans = delivery.coded->spans.midground;
  workspace_->foreground.cache.BeginFrame(*delivery.coded);
  workspace_->midground.cache.BeginFrame(*delivery.coded);
  const auto view_at = [this](size_t index) { return index < views_.size() ? views_[index] : nullptr; };
  for (size_t index = 0; index < views_.size(); ++index) {
    if (const View* later = view_at(index + 2)) later->PrefetchFor(delivery.coded->frame->number);
    if (const View* next = view_at(index + 1)) next->PrefetchListsFor(delivery.coded->frame->number);
    View* view = view_at(index);
    if (view == nullptr) continue;
    if (has_news) view->Receive(*event_index_, *workspace_);
    if (const auto receipt = std::exchange(receipts_[index], {})) view->Acknowledge(*receipt);
    view->Send(*delivery.coded, *workspace_);
    if (view->IsTooSlow()) too_slow.push_back(view->Connection());
    if (const size_t turn = passes_ + index; turn % kPassesPerSample == 0)
      view->SampleAges(*delivery.coded, turn / kPassesPerSample, workspace_->ages);
  }
  ++passes_;
  return too_slow;
}

}  // namespace throng
