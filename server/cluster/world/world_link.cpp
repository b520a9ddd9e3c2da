#include "server/cluster/world/world_link.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "common/base/text.h"

namespace throng {
namespace {

bool IsValid(const packet::Hello& hello) {
  const Endpoints& own = hello.endpoints;
  return hello.name.size() <= kMaxEdgeNameBytes && hello.region.size() <= kMaxEdgeNameBytes &&
         own.addresses.size() <= 1 && own.urls.size() <= 1 &&
         (own.urls.empty() || own.urls.front().size() <= Endpoints::kMaxUrlBytes);
}

}  // namespace

WorldLink::WorldLink(Server& server, Broker& broker, NameClaim& claim, EdgeKeys keys)
    : server_(server), claim_(claim), keys_(keys), next_frame_(server.GetWorld().Now()) {
  const std::vector<uint8_t> welcome = EncodeServerMessage(message::WelcomeTo(server.Game()));
  welcome_.assign(welcome.begin(), welcome.end());
  broker.Subscribe(subjects_.World());
}

void WorldLink::Receive(Instant now) {
  clock_.Advance(now_ = now);
  for (Packet& packet : port_.Receive().packets) std::visit([this](auto& body) { this->Take(body); }, packet);
  for (auto& [session, edge] : edges_) {
    ReadMessages(edge);
    if (clock_.Now() - edge.heard >= kSessionLimit) edge.ending = "it has been silent for too long";
    if (edge.out.Bytes() > kMaxBacklogBytes) edge.ending = "too much is waiting for it";
  }
  server_.EdgeCommands().Flush();
  DropEnded(DisconnectReason::kTimeout);
}

void WorldLink::Take(const packet::Hello& hello) {
  if (!IsValid(hello)) return Take(Packet{});
  const auto dropped = dropped_.find(hello.session.edge);
  const bool is_stale = dropped != dropped_.end() && hello.session.number <= dropped->second.session;
  if (hello.world != claim_.World() || is_closed_ || edges_.contains(hello.session)) return;
  const auto refuse = [&](const Error& error) {
    port_.Send(subjects_.Edge(hello.session.edge), packet::Refusal{hello.session, error});
  };
  if (is_stale) return refuse({"its session has ended", true});
  std::vector<const packet::Hello*> others;
  for (const auto& [session, edge] : edges_) {
    if (session.edge != hello.session.edge) others.push_back(&edge.hello);
  }
  Result<std::optional<Key>> secret_key = keys_.Check(hello, server_.GetAdmission().Tokens(), others);
  if (edges_.size() == kMaxEdges)
    secret_key = Error{"the world has " + std::to_string(kMaxEdges) + " edges already"};
  if (!secret_key) {
    spdlog::warn("refused the edge {}: {}", Quote(hello.name), secret_key.GetError().message);
    return refuse(secret_key.GetError());
  }

  for (auto& [session, earlier] : edges_) {
    if (session.edge == hello.session.edge && session < hello.session) earlier.ending = "it has begun again";
  }
  while (Find(static_cast<EdgeSlot>(next_slot_ % kMaxEdges)) != nullptr) ++next_slot_;
  Edge& edge = edges_[hello.session] = {.hello = hello,
                                        .slot = static_cast<EdgeSlot>(next_slot_++ % kMaxEdges),
                                        .heard = clock_.Now(),
                                        .echo = hello.sent,
                                        .echo_arrived = now_};
  Queue(edge, to_edge::Accepted{edge.slot, welcome_, *secret_key, server_.GetSeats().AllowsResuming()});
  next_heartbeat_ = now_;
}

void WorldLink::Take(packet::ToWorld& packet) {
  if (packet.world != claim_.World()) return;
  const auto found = edges_.find(packet.session);
  if (found == edges_.end())
    return port_.Send(subjects_.Edge(packet.session.edge),
                      packet::Refusal{packet.session, {"the world has dropped it", true}});
  Edge& edge = found->second;
  edge.in.NoteSent(packet.pieces_sent);
  if (packet.piece) edge.in.Add(std::move(*packet.piece));
  if (packet.sent < edge.echo) return;

  edge.heard = clock_.Now();
  edge.echo = packet.sent;
  edge.echo_arrived = now_;
  edge.lag = DurationOfFrames(edge.has_keyframe ? std::max<int64_t>(next_frame_ - packet.frame, 0) : 0);
  edge.out.Forget(packet.receipt.next);
  edge.out.Repeat(packet.receipt.missing);
  if (!frames_.Repeat(packet.missing_frames)) edge.ending = "it has missed too many frames";
  frames_.Send(0, [&](const Piece& piece) {
    port_.Send(subjects_.Edge(packet.session.edge), packet::ToEdge{packet.session, true, piece});
  });

  CommandSender& commands = server_.EdgeCommands();
  if (next_frame_ - packet.frame > kMaxMoveAgeFrames || commands.batch.moves.size() >= commands.room.moves)
    return;
  for (MoveCommand& move : packet.moves) move.move.input.pitch = ClampPitch(move.move.input.pitch);
  commands.batch.moves.insert(commands.batch.moves.end(), packet.moves.begin(), packet.moves.end());
}

// What the tick thread has no room for stays unacknowledged, which holds the edge back.
void WorldLink::ReadMessages(Edge& edge) {
  while (!edge.ending && server_.EdgeCommands().HasRoom()) {
    const std::optional<std::string> bytes = edge.in.TakeMessage();
    if (!bytes) return;
    if (std::optional<WorldMessage> message = DecodeWorldMessage(*bytes)) {
      std::visit([&](auto& body) { Read(edge, body); }, *message);
    } else {
      ++port_.stats.malformed;
      edge.ending = "it has sent nonsense";
    }
  }
}

void WorldLink::Read(Edge& edge, const to_world::AskForKeyframe& /*ask*/) {
  if (std::exchange(edge.has_keyframe, true)) return;
  Queue(edge, to_edge::Keyframe{differ_.Keyframe(), next_frame_, frames_.End(), listed_});
  spdlog::info("the edge {} has joined", Quote(edge.hello.name));
}

void WorldLink::Read(Edge& edge, to_world::Batch& batch) {
  if (edge.has_keyframe && clients_.Take(edge.slot, std::move(batch))) return;
  ++port_.stats.malformed;
  edge.ending = "it has sent nonsense";
}

void WorldLink::Read(Edge& edge, to_world::ViewAnswer& answer) {
  if (auto question = edge.questions.extract(answer.number))
    question.mapped().set_value(std::move(answer.view));
}

void WorldLink::DropEnded(DisconnectReason reason) {
  std::erase_if(dropped_,
                [this](const auto& entry) { return clock_.Now() - entry.second.when > 6 * kSessionLimit; });
  for (auto next = edges_.begin(); next != edges_.end();) {
    const auto entry = next++;
    auto& [session, edge] = *entry;
    if (!edge.ending) continue;
    spdlog::info("the edge {} has left, with {} clients: {}", Quote(edge.hello.name),
                 clients_.CountOn(edge.slot), *edge.ending);
    clients_.CloseAll(edge.slot, reason);
    for (auto& [number, question] : edge.questions) question.set_value(std::nullopt);
    departed_.Add(edge.stats.shards);
    port_.stats.gaps += edge.in.Gaps();
    port_.stats.resends += edge.out.Resends();
    Dropped& dropped = dropped_[session.edge];
    dropped = {std::max(session.number, dropped.session), clock_.Now(), dropped.listing};
    if (edge.has_keyframe)
      dropped.listing = ListedEdge{edge.slot, edge.hello.region, edge.hello.endpoints, true};
    if (edge.is_draining) dropped.listing.reset();
    edges_.erase(entry);
  }
}

WorldLink::Edge* WorldLink::Find(EdgeSlot slot) {
  const auto found = std::ranges::find(edges_, slot, [](const auto& entry) { return entry.second.slot; });
  return found != edges_.end() ? &found->second : nullptr;
}

std::string_view WorldLink::StateOf(const Edge& edge) const {
  if (IsCutOff(edge)) return "cut_off";
  if (edge.is_draining) return "draining";
  return edge.has_keyframe ? "serving" : "joining";
}

// A client that knows only one edge is lost with it. So while there is no second, those that have dropped out
// stay on the list: one may be back by the time that it is needed.
std::vector<ListedEdge> WorldLink::ListEdges() const {
  std::vector<ListedEdge> listed;
  for (const auto& [session, edge] : edges_) {
    if (edge.has_keyframe && !edge.is_draining)
      listed.push_back({edge.slot, edge.hello.region, edge.hello.endpoints, IsCutOff(edge)});
  }
  if (std::ranges::count(listed, false, &ListedEdge::is_cut_off) >= 2) return listed;
  for (const auto& [id, dropped] : dropped_) {
    if (dropped.listing && listed.size() < kMaxEdges) listed.push_back(*dropped.listing);
  }
  return listed;
}

void WorldLink::Send() {
  if (const FrameFeed::Delivery delivery = server_.Feed().Take(next_frame_); delivery.coded)
    AddFrames(delivery);
  for (auto& [slot, answers] : clients_.TakeAnswers()) {
    if (Edge* edge = Find(slot)) Queue(*edge, to_edge::Answers{std::move(answers)});
  }
  for (auto& [id, edge] : edges_)
    edge.out.Send(kWindowBytes, [&, session = id](const Piece& piece) {
      port_.Send(subjects_.Edge(session.edge), packet::ToEdge{session, false, piece});
    });
  Broadcast();
  claim_.Send(now_, true, !edges_.empty());
  port_.Flush();
}

void WorldLink::AddFrames(const FrameFeed::Delivery& delivery) {
  if (delivery.lost_events) {
    for (auto& [session, edge] : edges_) edge.ending = "the world has fallen too far behind its own frames";
    DropEnded(DisconnectReason::kOverloaded);
  }
  const CodedFrame& coded = *delivery.coded;
  FrameMessage message{
      .epoch = coded.epoch, .settings = coded.settings, .is_overloaded = server_.IsOverloaded()};
  PrivateParts parts;
  clients_.Split(delivery, differ_.Last(), message, parts);
  message.state = differ_.Advance(coded.frame);

  for (auto& [session, edge] : edges_) {
    const auto part = parts.find(edge.slot);
    if (part == parts.end()) continue;
    Queue(edge, std::move(part->second));
    message.with_private_parts.push_back(edge.slot);
  }
  if (const std::vector<ListedEdge> listed = ListEdges(); listed != listed_) message.edges = listed_ = listed;
  frames_.Add(EncodeFrameMessage(message));
  frames_sent_.emplace_back(clock_.Now(), frames_.End());
  next_frame_ = coded.frame->number + 1;
}

// The edges' standings go with the last piece, so that an edge never takes a piece that is still to come for
// a lost one.
void WorldLink::Broadcast() {
  packet::Broadcast all{.world = claim_.World(), .sent = now_, .is_last = is_closed_};
  frames_.Send(SIZE_MAX, [&](const Piece& piece) {
    if (all.piece) port_.Send(subjects_.Frames(), all);
    all.piece = piece;
  });
  if (!all.piece && now_ < next_heartbeat_) return;
  next_heartbeat_ = now_ + kHeartbeatInterval;
  all.pieces_sent = frames_.Sent();
  for (auto& [session, edge] : edges_)
    all.edges.push_back(
        {session, edge.out.Sent(), edge.in.MakeReceipt(now_), edge.echo, now_ - edge.echo_arrived});
  port_.Send(subjects_.Frames(), std::move(all));

  for (; !frames_sent_.empty() && (frames_.Bytes() > kMaxKeptBytes ||
                                   clock_.Now() - frames_sent_.front().first > kSessionLimit + kCutOffLimit);
       frames_sent_.pop_front())
    frames_.Forget(frames_sent_.front().second);
}

void WorldLink::Close() {
  Send();
  is_closed_ = true;
  for (auto& [session, edge] : edges_) edge.ending = "the world is shutting down";
  DropEnded(DisconnectReason::kShutdown);
  next_heartbeat_ = now_;
  Send();
}

bool WorldLink::Drain(EdgeSlot slot) {
  Edge* edge = Find(slot);
  if (edge != nullptr && !std::exchange(edge->is_draining, true)) Queue(*edge, to_edge::Drain{});
  return edge != nullptr;
}

std::future<std::optional<ViewReport>> WorldLink::AskForView(ConnectionId connection) {
  constexpr size_t kMaxQuestions = 64;
  std::promise<std::optional<ViewReport>> promise;
  auto answer = promise.get_future();
  if (Edge* edge = Find(EdgeOf(connection)); edge != nullptr && edge->questions.size() < kMaxQuestions) {
    edge->questions.emplace(++questions_asked_, std::move(promise));
    Queue(*edge, to_edge::ViewQuestion{questions_asked_, connection});
  } else {
    promise.set_value(std::nullopt);
  }
  return answer;
}

ClusterReport WorldLink::Report() const {
  ClusterReport report{.shards = departed_, .link = port_.stats};
  report.link.resends += frames_.Resends();
  for (const auto& [session, edge] : edges_) {
    report.edges.push_back({edge.slot, edge.hello.name, edge.hello.region, edge.hello.endpoints,
                            StateOf(edge), clients_.CountOn(edge.slot), edge.lag, edge.stats.link});
    report.shards.Add(edge.stats.shards);
    report.link.gaps += edge.in.Gaps();
    report.link.resends += edge.out.Resends();
  }
  std::ranges::sort(report.edges, {}, &EdgeReport::slot);
  return report;
}

}  // namespace throng
