#include "server/cluster/edge/edge_session.h"

#include <algorithm>

namespace throng {

void EdgeSession::Take(packet::Broadcast& packet, Instant now) {
  clock_offset_.Note(now - packet.sent, now);
  if (frames_) frames_->NoteSent(packet.pieces_sent);
  if (frames_ && packet.piece) frames_->Add(std::move(*packet.piece));
  const auto standing = std::ranges::find(packet.edges, hello_.session, &packet::EdgeStanding::session);
  if (standing == packet.edges.end()) return;
  is_known_ = true;
  in_.NoteSent(standing->pieces_sent);
  out_.Forget(standing->receipt.next);
  out_.Repeat(standing->receipt.missing);
  echo_ = std::clamp(standing->echo, echo_, std::max(now, echo_));
  round_trip_.Note(std::clamp(now - standing->echo - standing->held, Duration::zero(), kSessionLimit), now);
}

void EdgeSession::Take(packet::ToEdge& packet) {
  is_known_ = true;
  if (!packet.is_broadcast) return in_.Add(std::move(packet.piece));
  if (frames_) frames_->Add(std::move(packet.piece));
}

// A message for this edge alone has its place among the frames, and so each kind may have to wait for the
// other.
bool EdgeSession::ReadMessages() {
  while (const std::optional<std::string> bytes = in_.TakeMessage()) {
    std::optional<EdgeMessage> message = DecodeEdgeMessage(*bytes);
    if (!message) return false;
    waiting_.push_back(std::move(*message));
  }
  for (bool has_advanced = true; std::exchange(has_advanced, false);) {
    for (; !waiting_.empty(); waiting_.pop_front()) {
      EdgeMessage& next = waiting_.front();
      const bool is_part = std::holds_alternative<to_edge::PrivatePart>(next.body);
      if (server_ && next.frame + (is_part ? 1 : 0) > server_->NextFrame()) break;
      if (!std::visit([this](auto& body) { return this->Read(body); }, next.body)) return false;
    }
    if (server_ && !ReadFrame(has_advanced)) return false;
  }
  return true;
}

bool EdgeSession::ReadFrame(bool& has_advanced) {
  if (!frame_) {
    const std::optional<std::string> bytes = frames_ ? frames_->TakeMessage() : std::nullopt;
    if (!bytes) return true;
    frame_ = DecodeFrameMessage(*bytes);
  }
  if (!frame_ || !setup_) return false;
  to_edge::PrivatePart part;
  if (std::ranges::count(frame_->with_private_parts, setup_->slot) > 0) {
    if (waiting_.empty()) return true;
    auto* waiting = std::get_if<to_edge::PrivatePart>(&waiting_.front().body);
    if (waiting == nullptr) return false;
    part = std::move(*waiting);
    waiting_.pop_front();
  }
  has_advanced = true;
  FrameMessage message = std::move(*frame_);
  frame_.reset();
  return server_->TakeFrame(std::move(message), std::move(part), clock_offset_.Get());
}

bool EdgeSession::Read(to_edge::Accepted& accepted) {
  const std::vector<uint8_t> aligned(accepted.welcome.begin(), accepted.welcome.end());
  std::optional<ServerMessage> message = DecodeServerMessage(aligned);
  auto* welcome = message ? std::get_if<message::Welcome>(&*message) : nullptr;
  const std::optional<Key> key = context_.secret_key ? context_.secret_key : accepted.secret_key;
  if (setup_ || welcome == nullptr || !key) return false;
  setup_ = {accepted.slot, std::move(*welcome), KeyPair::Of(*key), accepted.allows_resuming,
            hello_.region, hello_.endpoints};
  Queue(to_world::AskForKeyframe{});
  return true;
}

bool EdgeSession::Read(const to_edge::Keyframe& keyframe) {
  if (!setup_ || server_ || keyframe.next_frame.value < 0) return false;
  auto server =
      std::make_shared<EdgeServer>(*setup_, context_.tokens, context_.transports, keyframe.next_frame);
  if (!server->TakeKeyframe(keyframe)) return false;
  server_ = std::move(server);
  frames_.emplace(keyframe.next_piece);
  return true;
}

bool EdgeSession::Read(const to_edge::ViewQuestion& question) {
  questions_.push_back(question);
  return server_ && server_->ShardOf(question.connection);
}

void EdgeSession::Send(Instant now) {
  const bool is_due = now >= next_heartbeat_;
  const auto send = [&](const Packet& packet) {
    context_.port.Send(context_.subjects.World(), packet);
    next_heartbeat_ = now + kHeartbeatInterval;
  };
  if (!is_known_) {
    hello_.sent = now;
    if (is_due) send(hello_);
    return;
  }

  std::vector<MoveCommand> moves;
  if (server_ && out_.Bytes() < kMaxBacklogBytes) {
    to_world::Batch batch = server_->TakeBatch(moves);
    if (!batch.commands.empty() || !batch.progress.empty() || !batch.requests.empty())
      Queue(std::move(batch));
  } else if (server_) {
    moves = server_->TakeMoves();
  }
  const bool has_news = is_due || in_.HasNews() || !moves.empty();
  packet::ToWorld packet{hello_.world, hello_.session, now, server_ ? server_->NextFrame() : FrameNumber{}};
  out_.Send(kWindowBytes, [&](const Piece& piece) {
    if (packet.piece) send(packet);
    packet.piece = piece;
  });
  for (; moves.size() > kMaxMovesPerPacket; moves.erase(moves.begin(), moves.begin() + kMaxMovesPerPacket)) {
    packet.moves.assign(moves.begin(), moves.begin() + kMaxMovesPerPacket);
    send(packet);
    packet.piece.reset();
  }
  if (frames_) packet.missing_frames = frames_->MakeReceipt(now).missing;
  if (!has_news && !packet.piece && packet.missing_frames.empty()) return;
  packet.pieces_sent = out_.Sent();
  packet.receipt = in_.MakeReceipt(now);
  packet.moves = std::move(moves);
  send(std::move(packet));
}

// Most frames are one piece.
Duration EdgeSession::Backlog() const {
  return DurationOfFrames(
      frames_ ? static_cast<int64_t>(std::min<uint64_t>(frames_->Outstanding(), INT32_MAX)) : 0);
}

void EdgeSession::AddTo(LinkStats& stats) const {
  stats.gaps += in_.Gaps() + (frames_ ? frames_->Gaps() : 0);
  stats.resends += out_.Resends();
}

}  // namespace throng
