#include "server/cluster/edge/edge_server.h"

#include <algorithm>

namespace throng {
namespace {

constexpr size_t kMaxOrders = 16;
// Of each rank, so that a whole region can fail.
constexpr size_t kMaxOfRank = Endpoints::kMaxCount - 3;

bool IsValid(const ViewSettings& settings) {
  return IsBetween(settings.foreground_cap, 0, kMaxForegroundCap) &&
         IsBetween(settings.max_foreground_cap, 0, kMaxForegroundCap) &&
         IsBetween(settings.midground_cap, 0, kMaxMidgroundCap) &&
         IsBetween(settings.max_midground_cap, 0, kMaxMidgroundCap) &&
         IsBetween(settings.max_kbit_per_second, 1, 1'000'000) && settings.max_priorities >= 0 &&
         settings.max_origins >= 0;
}

void Append(auto& list, const auto& more) {
  for (const auto& item : more) {
    if (list.size() < Endpoints::kMaxCount && std::ranges::count(list, item) == 0) list.push_back(item);
  }
}

}  // namespace

EdgeServer::EdgeServer(Setup setup, const TokenChecker& tokens, std::span<Transport* const> transports,
                       FrameNumber first_frame)
    : setup_(std::move(setup)), world_(tokens), status_{setup_.allows_resuming}, next_frame_(first_frame) {
  ListEdges();
  const Shard::Shared shared{Game(), Welcomes(setup_.welcome), feed_, world_, setup_.identity, first_frame};
  for (Transport* transport : transports)
    shards_.push_back(std::make_unique<Shard>(
        static_cast<uint16_t>(IndexOf(setup_.slot) * kShardsPerEdge + shards_.size()), *transport, shared));
}

bool EdgeServer::TakeKeyframe(const to_edge::Keyframe& keyframe) {
  edges_ = keyframe.edges;
  ListEdges();
  return !keyframe.state || mirror_.Apply(*keyframe.state, {});
}

bool EdgeServer::TakeFrame(FrameMessage message, to_edge::PrivatePart part, Duration clock_offset) {
  std::shared_ptr<const Frame> frame = mirror_.Apply(message.state, part.values);
  if (!frame || !IsValid(message.settings)) return false;
  std::optional<std::vector<FrameEvents>> events =
      mirror_.Merge(next_frame_, std::move(message.events), std::move(part.events));
  if (!events || !TakeAnswers(std::move(part.takeovers))) return false;
  next_frame_ = frame->number + 1;
  status_.is_overloaded = message.is_overloaded;
  if (message.edges) {
    edges_ = std::move(*message.edges);
    ListEdges();
  }
  std::vector<std::shared_ptr<const FrameEvents>> shared;
  for (FrameEvents& of_frame : *events)
    shared.push_back(std::make_shared<const FrameEvents>(std::move(of_frame)));
  feed_.Publish(encoder_.Encode(std::move(frame), message.epoch + clock_offset, message.settings,
                                message.is_overloaded),
                std::move(shared));
  return true;
}

bool EdgeServer::TakeAnswers(std::vector<SeatAnswer> answers) {
  for (SeatAnswer& answer : answers) {
    if (!ShardOf(answer.connection)) return false;
    world_.Answer(std::move(answer), next_frame_ - 1);
  }
  return true;
}

void EdgeServer::SetLink(Duration round_trip, bool is_cut_off, bool is_draining, bool is_backlogged) {
  status_.is_backlogged = is_backlogged;
  status_.round_trip = round_trip;
  status_.is_cut_off = is_cut_off;
  if (std::exchange(status_.is_draining, is_draining) != is_draining) ListEdges();
  world_.SetStatus(status_);
}

// Where no one can resume, a timeout would only hide that the player is gone.
void EdgeServer::End(DisconnectReason reason) {
  status_.ending = status_.ending.value_or(status_.allows_resuming ? reason : DisconnectReason::kShutdown);
  world_.SetStatus(status_);
}

void EdgeServer::Retire() {
  for (const auto& shard : shards_) {
    shard->Close(status_.ending.value_or(DisconnectReason::kTimeout));
    shard->Flush();
  }
}

// The requests are taken first, so each follows the commands that its connection had sent by then.
to_world::Batch EdgeServer::TakeBatch(std::vector<MoveCommand>& moves) {
  std::vector<SeatRequest> requests = world_.TakeRequests();
  CommandBatch batch;
  for (const auto& shard : shards_) shard->Commands().Drain(batch);
  moves = std::move(batch.moves);
  return {std::move(batch.commands), std::move(batch.progress), std::move(requests)};
}

std::vector<MoveCommand> EdgeServer::TakeMoves() {
  CommandBatch batch;
  for (const auto& shard : shards_) shard->Commands().DrainMoves(batch);
  return std::move(batch.moves);
}

std::optional<size_t> EdgeServer::ShardOf(ConnectionId connection) const {
  const size_t place = connection.shard - IndexOf(setup_.slot) * kShardsPerEdge;
  return place < shards_.size() ? std::optional(place) : std::nullopt;
}

// A client tries the other edges of this region first, since this one may be why it is looking. Then this
// one, then other regions, and last those that are cut off.
void EdgeServer::ListEdges() {
  std::array<std::vector<const ListedEdge*>, 4> ranks;
  for (const ListedEdge& edge : edges_) {
    const size_t by_region = edge.region == setup_.region ? 0 : 2;
    const size_t rank = edge.is_cut_off ? 3 : by_region;
    if (edge.slot != setup_.slot) ranks[rank].push_back(&edge);
  }
  const size_t others = ranks[0].size() + ranks[2].size();
  EdgeDirectory directory{.must_move = status_.is_draining && status_.allows_resuming && others > 0};
  const ListedEdge own{.endpoints = setup_.endpoints};
  if (!directory.must_move) ranks[1].push_back(&own);
  for (size_t order = 0; order < std::clamp<size_t>(others, 1, kMaxOrders); ++order) {
    message::Edges message{.must_move = directory.must_move};
    for (const auto& rank : ranks) {
      for (size_t i = 0; i < std::min(rank.size(), kMaxOfRank); ++i) {
        const Endpoints& endpoints = rank[(IndexOf(setup_.slot) + order + i) % rank.size()]->endpoints;
        Append(message.endpoints.addresses, endpoints.addresses);
        Append(message.endpoints.urls, endpoints.urls);
      }
    }
    directory.messages.push_back(Share(message));
  }
  status_.edges = std::make_shared<const EdgeDirectory>(std::move(directory));
  world_.SetStatus(status_);
}

}  // namespace throng
