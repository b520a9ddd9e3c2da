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

Replicator::Replicator(const GameTypes& game, Transport& transport)
    : workspace_(std::make_unique<ViewWorkspace>(game, transport)),
      event_index_(std::make_unique<EventIndex>(game)) {}
Replicator::~Replicator() = default;

const ChannelBytes& Replicator::BytesSent() const { return workspace_->sent; }
const PerLevel<Histogram>& Replicator::UpdateAges() const { return workspace_->ages; }

ViewReport Replicator::Report(ViewId id, std::shared_ptr<const CodedFrame> coded) const {
  return views_[IndexOf(id)]->Report(std::move(coded));
}

std::optional<View>& Replicator::PlaceOf(ViewId id) {
  while (IndexOf(id) >= shelves_.size() * Shelf::kViews) shelves_.push_back(std::make_unique<Shelf>());
  return shelves_[IndexOf(id) / Shelf::kViews]->views[IndexOf(id) % Shelf::kViews];
}

std::vector<ViewId> Replicator::ViewsOf(PlayerId player) const {
  std::vector<ViewId> ids;
  for (auto entry = by_player_.lower_bound({player, ViewId{}});
       entry != by_player_.end() && entry->first == player; ++entry)
    ids.push_back(entry->second);
  return ids;
}

ViewId Replicator::Expect(Arrival arrival) {
  if (free_.empty()) {
    free_.insert(static_cast<ViewId>(views_.size()));
    views_.emplace_back();
    receipts_.emplace_back();
    plans_.emplace_back();
  }
  const ViewId id = free_.extract(free_.begin()).value();
  by_player_.emplace(arrival.player, id);
  plans_[IndexOf(id)] = {std::move(arrival)};
  return id;
}

std::shared_ptr<Handover> Replicator::Suspend(ViewId id) {
  Plan& plan = plans_[IndexOf(id)];
  plan.arrival.peer.reset();
  receipts_[IndexOf(id)].reset();
  if (View* view = views_[IndexOf(id)]) view->Suspend();
  return plan.handover = std::make_shared<Handover>();
}

void Replicator::Close(ViewId id) {
  by_player_.erase({plans_[IndexOf(id)].arrival.player, id});
  ending_.erase(id);
  PlaceOf(id).reset();
  views_[IndexOf(id)] = nullptr;
  receipts_[IndexOf(id)].reset();
  plans_[IndexOf(id)] = {};
  free_.insert(id);
}

std::vector<PlayerId> Replicator::CloseSuspended() {
  std::vector<PlayerId> players;
  for (size_t index = 0; index < plans_.size(); ++index) {
    if (!plans_[index].handover) continue;
    players.push_back(plans_[index].arrival.player);
    Close(static_cast<ViewId>(index));
  }
  return players;
}

void Replicator::Change(ViewId id, const RelevancyChange& change) {
  views_[IndexOf(id)]->Change(change, Author::kClient);
}

void Replicator::Append(ViewId id, StreamMessage message) { views_[IndexOf(id)]->Append(std::move(message)); }

void Replicator::Settle(ViewId id, ClientProgress& progress) {
  const View& view = *views_[IndexOf(id)];
  std::optional<StreamMark>& mark = plans_[IndexOf(id)].mark;
  progress.origin = view.GetOrigin();
  if (mark && !view.HasPassed(*mark)) return;
  if (mark) progress.settled = mark->frame;
  mark = view.MakeMark();
}

// Views open on the newest frame, whichever frame their players entered on.
void Replicator::OpenAndClose(const FrameFeed::Delivery& delivery) {
  const Frame& frame = *delivery.coded->frame;
  std::vector<StreamMessage> roster;
  for (const auto& events : delivery.events) {
    for (const auto& [player, resumes, origin] : events->entries) {
      for (const ViewId id : ViewsOf(player)) {
        Arrival& arrival = plans_[IndexOf(id)].arrival;
        View*& view = views_[IndexOf(id)];
        if (arrival.resumes == resumes) {
          if (roster.empty()) roster = ComposeRoster(workspace_->game, frame);
          view =
              &PlaceOf(id).emplace(arrival, events->frame, origin, static_cast<uint32_t>(id), frame, roster);
          arrival.resume.reset();
        } else if (arrival.resumes + 1 == resumes && view != nullptr) {
          view->EndBefore(events->frame);
          ending_.insert(id);
        }
      }
    }
    for (const PlayerId player : events->leaves) {
      for (const ViewId id : ViewsOf(player)) {
        if (plans_[IndexOf(id)].handover) Close(id);
      }
    }
  }
}

void Replicator::HandOver() {
  for (auto next = ending_.begin(); next != ending_.end();) {
    const ViewId id = *next++;
    if (views_[IndexOf(id)]->HandOver(*plans_[IndexOf(id)].handover)) Close(id);
  }
}

void Replicator::GiveOrders(const FrameEvents& events) {
  for (const auto& [player, change] : events.orders) {
    for (const ViewId id : ViewsOf(player)) {
      if (View* view = views_[IndexOf(id)]; view != nullptr && view->Receives(events.frame))
        view->Change(change, Author::kServer);
    }
  }
}

std::vector<PeerId> Replicator::Replicate(const FrameFeed::Delivery& delivery, bool sheds_load) {
  workspace_->sheds_load = sheds_load;
  if (by_player_.empty()) return {};
  OpenAndClose(delivery);

  // The newest frame's events are heard in the same pass as it is sent, while each view is in the cache.
  bool has_news = false;
  for (const auto& events : delivery.events) {
    for (size_t index = 0; has_news && index < views_.size(); ++index) {
      if (views_[index] != nullptr)
        views_[index]->Receive(*event_index_, *delivery.coded->frame, *workspace_);
    }
    GiveOrders(*events);
    has_news = !events->spawns.empty() || !events->notices.empty() || !events->destroys.empty();
    if (has_news) event_index_->Compose(*events);
  }

  std::vector<PeerId> too_slow;
  workspace_->foreground.spans = delivery.coded->spans.foreground;
  workspace_->midground.spans = delivery.coded->spans.midground;
  workspace_->foreground.cache.BeginFrame(*delivery.coded);
  workspace_->midground.cache.BeginFrame(*delivery.coded);
  workspace_->background.cache.BeginFrame(*delivery.coded);
  const auto view_at = [this](size_t index) { return index < views_.size() ? views_[index] : nullptr; };
  for (size_t index = 0; index < views_.size(); ++index) {
    if (const View* later = view_at(index + 2)) later->PrefetchFor(delivery.coded->frame->number);
    if (const View* next = view_at(index + 1)) next->PrefetchListsFor(delivery.coded->frame->number);
    View* view = view_at(index);
    if (view == nullptr) continue;
    if (has_news) view->Receive(*event_index_, *delivery.coded->frame, *workspace_);
    if (const auto receipt = std::exchange(receipts_[index], {})) view->Acknowledge(*receipt);
    view->Send(*delivery.coded, *workspace_);
    if (const std::optional<PeerId> peer = view->Peer(); peer && view->IsTooSlow()) too_slow.push_back(*peer);
    if (const size_t turn = passes_ + index; turn % kPassesPerSample == 0)
      view->SampleAges(*delivery.coded, turn / kPassesPerSample, workspace_->ages);
  }
  HandOver();
  ++passes_;
  return too_slow;
}

}  // namespace throng
