#include "client/connection/session.h"

#include <algorithm>

#include "common/base/prefetch.h"
#include "common/base/text.h"

namespace throng {

Session::Session(SealedTransport& transport, Address server, PeerId peer, ClientOptions options)
    : transport_(transport),
      reconnector_(transport, server, peer),
      options_(std::move(options)),
      requests_(transport, peer) {
  body_.on_playback = [this](std::span<const Firing> fired) {
    animator_.OnPawnMontage(body_.Get().playback, fired);
    abilities_.OnPawnMontage();
  };
}

// With many sessions on a host, each has left the cache since its last turn.
void Session::BeginUpdate(Instant now) {
  Prefetch(this);
  if (state_receiver_) Prefetch(state_receiver_.get());
  now_ = now;
  requests_.SetTime(now);
  events_.clear();
}

void Session::Handle(const TransportEvent& event) {
  if (state_ == ClientState::kDisconnected) return;
  if (event.peer == reconnector_.Attempt()) return reconnector_.HandleAttempt(event);
  if (event.peer != reconnector_.Peer()) return;
  if (event.kind == TransportEvent::Kind::kDisconnected) {
    reconnector_.Lose();
    requests_.Detach();
    body_.Pause();
    if (state_ == ClientState::kLeaving) return End({DisconnectReason::kLeft});
    // A ticket that the server does not know has outlived its player.
    if (event.reason == DisconnectReason::kBadTicket) return End({DisconnectReason::kTimeout});
    if (event.reason != DisconnectReason::kTimeout || state_ < ClientState::kJoining ||
        !reconnector_.HasTicket())
      End({event.reason});
  } else if (state_ == ClientState::kLeaving) {
    return;
  } else if (event.kind == TransportEvent::Kind::kConnected) {
    requests_.Send(
        message::Hello{std::string(Trim(std::exchange(options_.token, {}))), geometry_.TakeHashes()});
  } else if (!Receive(event.channel, event.bytes)) {
    Disconnect(DisconnectReason::kBadMessage);
  }
}

void Session::EndUpdate() {
  if (state_ >= ClientState::kJoining && state_ <= ClientState::kReady && reconnector_.HasTicket())
    KeepConnected();
  if (const std::optional<PeerId> peer = reconnector_.Peer(); peer && state_ < ClientState::kJoining)
    SendDownloadReceipt(*peer);
  if (state_ == ClientState::kLeaving && now_ >= leave_deadline_) End({DisconnectReason::kLeft});
  if (state_ > ClientState::kReady) abilities_.EndAll();
  if (!IsInWorld()) return;

  state_receiver_->UpdateLevels(download_.position);
  held_.Release(state_receiver_->PlacedFrame());
  if ((state_ == ClientState::kJoining || is_resuming_) && download_.is_ready && clock_.IsSet() &&
      (body_.CanStep() || replica_.Find(pawn_) == nullptr) && replica_.HiddenCount() == 0 &&
      state_receiver_->HasEveryLevel(slices_at_join_))
    NoteCaughtUp();
  Play();
}

void Session::KeepConnected() {
  const Reconnector::Status status = reconnector_.Update();
  if (status == Reconnector::Status::kConnected) {
    if (!is_resuming_ && std::exchange(is_reconnecting_, false)) events_.emplace_back(on::Resumed{});
    return requests_.SendWaiting();
  }
  if (!std::exchange(is_reconnecting_, true)) events_.emplace_back(on::Reconnecting{});
  if (status == Reconnector::Status::kFailed) return Disconnect(reconnector_.Failure());
  const std::optional<PeerId> peer = reconnector_.Peer();
  if (status != Reconnector::Status::kSwitched || !peer) return;
  is_resuming_ = true;
  download_ = {};
  requests_.Detach();
  body_.Pause();
  transport_.Send(*peer, Channel::kEvents, EncodeClientMessage(MakeResume()));
}

message::Resume Session::MakeResume() {
  message::Resume resume = reconnector_.MakeResume();
  resume.kept = kept_read_;
  resume.serial = last_serial_;
  resume.runs.assign(followed_.begin(), followed_.end());
  return resume;
}

void Session::NoteCaughtUp() {
  if (std::exchange(is_resuming_, false)) {
    is_reconnecting_ = false;
    events_.emplace_back(on::Resumed{std::exchange(missed_calls_, 0)});
  }
  if (std::exchange(was_ready_, true)) return;
  state_ = ClientState::kReady;
  events_.emplace_back(on::Ready{});
}

// What the server has said comes before the pawn's next steps. A hook may leave the world.
void Session::Play() {
  const Duration server_time = std::max(ServerTime(), Duration::zero());
  if (Tunings& tunings = game_.tunings; tunings.IsDue(FrameAt(server_time))) tunings.current = tunings.next;
  if (std::exchange(reported_revision_, game_.tunings.current) != game_.tunings.current)
    events_.emplace_back(on::Tuned{});
  interpolator_.Advance(now_, server_time, state_receiver_->NewestByLevel(),
                        state_receiver_->BackgroundInterval());
  replica_.SetPredicted(body_.HasMovement() ? pawn_ : ActorId{});
  if (const Actor* pawn = replica_.Find(pawn_); pawn != nullptr && !body_.HasMovement())
    body_.Follow(pawn->pose);
  if (replica_.Find(pawn_) != nullptr && body_.TakeTeleport() && body_.HasMovement())
    events_.emplace_back(on::Teleported{pawn_});
  animator_.Watch(events_, replica_.TakeMontageChanges());
  if (state_ == ClientState::kReady) animator_.Update(loaded_maps_);
  animator_.Report(events_);
  abilities_.Update(server_time);

  const int64_t due = steps_.TakeDue(now_, kMaxMovesPerInput);
  for (int64_t i = 0; i < due && body_.CanStep() && IsInWorld(); ++i) {
    body_.Step();
    projectiles_.Step(TerrainOf(game_, body_.Get()));
    animator_.Report(events_);
    abilities_.FollowStep();
  }
  animator_.Report(events_);
  abilities_.Report();
  if (const std::optional<PeerId> peer = reconnector_.Peer();
      peer && due > 0 && download_.has_world && IsInWorld())
    SendInput(*peer);
}

// The roster and the near levels count as one more slice of the background.
JoinProgress Session::GetJoinProgress() const {
  const auto share = [](size_t part, size_t whole) {
    return static_cast<double>(part) / static_cast<double>(std::max<size_t>(whole, 1));
  };
  if (definition_bytes_ == 0)
    return {download_.stream.ExpectedBytes(),
            share(download_.stream.PartialBytes(), download_.stream.ExpectedBytes())};
  const size_t slices = state_receiver_ ? state_receiver_->SlicesAmongFirst(slices_at_join_) : 0;
  return {definition_bytes_, 1, was_ready_ ? 1 : share(slices, slices_at_join_ + 1)};
}

void Session::EnterWorld() {
  if (state_ != ClientState::kLoading) return;
  state_ = ClientState::kJoining;
  requests_.Send(message::EnterWorld{});
}

void Session::Disconnect(DisconnectReason reason) {
  if (state_ > ClientState::kReady) return;
  requests_.FlushWrites();
  const bool is_connected = reconnector_.Disconnect(reason);
  if (reason != DisconnectReason::kLeft) return End({reason});
  // A game leaves between updates, and each update drops the events before it. So the end waits for one.
  state_ = ClientState::kLeaving;
  leave_deadline_ = now_ + (is_connected ? kLeaveLimit : Duration::zero());
}

void Session::SendInput(PeerId peer) {
  message::Input input{.receipt = MakeReceipt(peer, state_receiver_->GetAcks())};
  body_.Fill(input);
  const int64_t shown = RoundToInteger(interpolator_.ViewFrame());
  input.view_frame = Wrap(shown);
  input.view_lead = static_cast<uint8_t>(
      std::clamp<int64_t>(RoundToInteger(interpolator_.PresentFrame()) - shown, 0, UINT8_MAX));
  requests_.Repeat(input);
  requests_.FlushWrites();
  if (clock_.TakePingTurn(now_)) input.ping = now_.time_since_epoch();
  transport_.Send(peer, Channel::kInput, encoder_.Encode(input));
}

// For any datagram, since ENet holds back the chunks behind a lost one.
void Session::SendDownloadReceipt(PeerId peer) {
  if (now_ < next_download_receipt_ || transport_.BytesFrom(peer) == download_.reported_bytes) return;
  download_.reported_bytes = transport_.BytesFrom(peer);
  next_download_receipt_ = now_ + DurationOfFrames(1) * 3 / 4;
  transport_.Send(peer, Channel::kInput,
                  encoder_.Encode(message::Input{MakeReceipt(peer, {.foreground = download_.frame_marks})}));
}

message::Receipt Session::MakeReceipt(PeerId peer, const PerLevel<Acks>& levels) const {
  return {levels, static_cast<uint32_t>(download_.stream.BytesRead()), transport_.BytesFrom(peer)};
}

// What was on its way over a connection that failed may or may not have happened.
void Session::End(Farewell farewell) {
  reconnector_.CancelAttempt();
  if (is_reconnecting_ || farewell.reason == DisconnectReason::kTimeout) {
    requests_.ReportUnconfirmedCalls(events_);
    abilities_.ReportUnanswered();
  }
  state_ = ClientState::kDisconnected;
  events_.emplace_back(std::move(farewell));
}

}  // namespace throng
