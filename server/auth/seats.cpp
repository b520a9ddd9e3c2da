#include "server/auth/seats.h"

#include <sodium.h>

#include <algorithm>
#include <utility>

#include "protocol/transport/transport.h"

namespace throng {
namespace {

// A seat that is claimed waits for its claimant's turn, and is looked at again this often.
constexpr Duration kClaimPatience = std::chrono::seconds(1);

bool IsAmong(const Key& ticket, std::span<const Key> tickets) {
  return std::ranges::any_of(tickets, [&](const Key& shown) {
    return sodium_memcmp(shown.data(), ticket.data(), ticket.size()) == 0;
  });
}

}  // namespace

bool Seats::Take(ConnectionId connection, std::shared_ptr<const Account> account) {
  const std::scoped_lock lock(mutex_);
  if (const auto earlier = logins_.find(account->name); earlier != logins_.end()) {
    const PlayerId replaced = earlier->second;
    End(replaced, seats_.at(replaced), {DisconnectReason::kReplaced});
  } else if (taken_ >= count_) {
    return false;
  }
  // An edge that has gone leaves the numbers of its shards to another.
  PlayerId player{connection};
  while (seats_.contains(player) || !player) ++player.first.generation;
  players_[connection] = player;
  if (!account->name.empty()) logins_[account->name] = player;
  ++taken_;
  const Seat& seat = seats_[player] = {
      .account = std::move(account), .ticket = RandomKey(), .connection = connection, .taken_at = now_};
  Answer(connection, seat_answer::Admitted{{player, seat.ticket, grace_}, seat.account->name});
  return true;
}

std::map<PlayerId, Seats::Seat>::iterator Seats::Find(ConnectionId connection) {
  const auto player = players_.find(connection);
  return player != players_.end() ? seats_.find(player->second) : seats_.end();
}

void Seats::Refuse(ConnectionId connection, seat_answer::Evicted refusal) {
  const std::scoped_lock lock(mutex_);
  Answer(connection, std::move(refusal));
}

void Seats::Enter(ConnectionId connection) {
  const std::scoped_lock lock(mutex_);

  const auto found = Find(connection);
  if (found == seats_.end()) return;
  Seat& seat = found->second;
  if (seat.connection == connection && !seat.has_entered) Enter(found->first, seat);
  if (seat.claimant != connection) return;
  seat.claimant_may_enter = true;
  OfferToClaimant(seat);
}

void Seats::Enter(PlayerId player, Seat& seat) {
  if (std::exchange(seat.has_entered, true)) {
    ++seat.resumes;
    passages_.push_back({player, command::Resume{}});
  } else {
    passages_.push_back({player, command::Join{seat.account}});
  }
}

void Seats::Close(ConnectionId connection, seat_request::Close close) {
  const std::scoped_lock lock(mutex_);
  const auto found = Find(connection);
  players_.erase(connection);
  if (found == seats_.end()) return;
  auto& [player, seat] = *found;
  if (seat.connection != connection) {
    if (seat.claimant == connection) seat.claimant = {};
    if (!close.may_resume) End(player, seat, {close.reason});
    return;
  }
  Disconnect(seat);
  if (seat.ending) return Free(player, seat);
  if (!close.may_resume || !AllowsResuming()) return End(player, seat, {close.reason});
  seat.progress = std::move(close.progress);
  SetDeadline(player, seat, now_ + grace_);
  if (seat.has_entered) passages_.push_back({player, command::Suspend{}});
  OfferToClaimant(seat);
}

void Seats::Disconnect(Seat& seat) {
  seat.connection = {};
  ++suspended_;
}

std::optional<Farewell> Seats::JudgeClaim(const message::Resume& resume) const {
  const auto found = seats_.find(resume.player);
  if (!AllowsResuming() || found == seats_.end() || !IsAmong(found->second.ticket, resume.tickets) ||
      IsAmong(resume.renewal, resume.tickets))
    return Farewell{DisconnectReason::kBadTicket};
  // A client would take a timeout for a failure of this connection, and try again.
  const std::optional<Farewell>& ending = found->second.ending;
  return ending && ending->reason == DisconnectReason::kTimeout ? Farewell{DisconnectReason::kBadTicket}
                                                                : ending;
}

void Seats::Claim(ConnectionId connection, const message::Resume& resume) {
  const std::scoped_lock lock(mutex_);
  if (const std::optional<Farewell> refusal = JudgeClaim(resume))
    return Answer(connection, seat_answer::Evicted{*refusal});
  Seat& seat = seats_.at(resume.player);
  seat.ticket = resume.renewal;
  seat.claimant_may_enter = false;
  for (const ConnectionId earlier : {seat.connection, std::exchange(seat.claimant, connection)}) {
    if (earlier) Answer(earlier, seat_answer::Evicted{{DisconnectReason::kTimeout}});
  }
  players_[connection] = resume.player;
  Answer(connection, seat_answer::Claimed{});
}

void Seats::OfferToClaimant(const Seat& seat) {
  if (seat.claimant && seat.claimant_may_enter && !seat.connection)
    Answer(seat.claimant, seat_answer::TookOver{});
}

// Returns false if the connection has lost its claim since the offer.
bool Seats::TakeOver(SeatAnswer& answer) {
  const auto found = Find(answer.connection);
  if (found == seats_.end() || found->second.claimant != answer.connection) return false;
  auto& [player, seat] = *found;
  seat.connection = std::exchange(seat.claimant, {});
  --suspended_;
  ++resumes_;
  SetDeadline(player, seat, std::nullopt);
  Enter(player, seat);
  answer.body = seat_answer::TookOver{seat.account->name, std::exchange(seat.progress, {}), seat.resumes};
  return true;
}

std::vector<SeatAnswer> Seats::TakeAnswers(uint16_t first_shard, uint16_t end_shard) {
  const std::scoped_lock lock(mutex_);
  std::vector<SeatAnswer> taken;
  for (auto shard = answers_.lower_bound(first_shard); shard != answers_.end() && shard->first < end_shard;
       shard = answers_.erase(shard)) {
    for (SeatAnswer& answer : shard->second) {
      if (!std::holds_alternative<seat_answer::TookOver>(answer.body) || TakeOver(answer))
        taken.push_back(std::move(answer));
    }
  }
  return taken;
}

// A dismissal waits for the next frame, so that what the game told the player on this one goes out first.
void Seats::Follow(const FrameEvents& events) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [player, farewell] : std::exchange(dismissals_, events.dismissals)) {
    if (const auto seat = seats_.find(player); seat != seats_.end()) End(player, seat->second, farewell);
  }
  for (const auto& [player, possession] : events.possessions) {
    if (const auto seat = seats_.find(player); seat != seats_.end()) seat->second.pawn = possession.pawn;
  }
}

std::vector<Command> Seats::TakePassages(Instant now) {
  const std::scoped_lock lock(mutex_);
  now_ = now;
  Expire();
  return std::exchange(passages_, {});
}

void Seats::Expire() {
  while (!deadlines_.empty() && deadlines_.begin()->first <= now_) {
    const PlayerId player = deadlines_.extract(deadlines_.begin()).value().second;
    Seat& seat = seats_.at(player);
    if (seat.ending) {
      seats_.erase(player);
    } else if (seat.claimant) {
      SetDeadline(player, seat, now_ + kClaimPatience);
    } else {
      End(player, seat, {DisconnectReason::kTimeout});
    }
  }
}

void Seats::EndAll(DisconnectReason reason) {
  const std::scoped_lock lock(mutex_);
  for (auto& [player, seat] : seats_) End(player, seat, {reason});
}

bool Seats::End(PlayerId player, const Farewell& farewell) {
  const std::scoped_lock lock(mutex_);
  const auto seat = seats_.find(player);
  if (seat == seats_.end() || seat->second.ending) return false;
  End(player, seat->second, farewell);
  return true;
}

// A seat that has a connection is freed once its shard has let go of that.
void Seats::End(PlayerId player, Seat& seat, const Farewell& farewell) {
  if (seat.ending) return;
  seat.ending = farewell;
  for (const ConnectionId connection : {seat.connection, std::exchange(seat.claimant, {})}) {
    if (connection) Answer(connection, seat_answer::Evicted{farewell});
  }
  if (!seat.connection) Free(player, seat);
}

void Seats::Free(PlayerId player, Seat& seat) {
  --taken_;
  --suspended_;
  if (const auto login = logins_.find(seat.account->name); login != logins_.end() && login->second == player)
    logins_.erase(login);
  if (seat.has_entered)
    passages_.push_back({player, command::Leave{seat.ending.value_or(Farewell{}).reason}});
  seat.account = nullptr;
  seat.progress = {};
  SetDeadline(player, seat, AllowsResuming() ? now_ + kSilenceLimit + grace_ : now_);
}

void Seats::SetDeadline(PlayerId player, Seat& seat, std::optional<Instant> deadline) {
  deadlines_.erase({seat.deadline, player});
  if (deadline) deadlines_.emplace(seat.deadline = *deadline, player);
}

int Seats::Suspended() const {
  const std::scoped_lock lock(mutex_);
  return suspended_;
}

std::vector<SeatReport> Seats::Report() const {
  const std::scoped_lock lock(mutex_);
  std::vector<SeatReport> reports;
  for (const auto& [player, seat] : seats_) {
    if (!seat.ending) reports.push_back(ReportOf(player, seat));
  }
  return reports;
}

std::optional<SeatReport> Seats::Report(PlayerId player) const {
  const std::scoped_lock lock(mutex_);
  const auto seat = seats_.find(player);
  if (seat == seats_.end() || seat->second.ending) return std::nullopt;
  return ReportOf(player, seat->second);
}

SeatReport Seats::ReportOf(PlayerId player, const Seat& seat) const {
  using State = SeatReport::State;
  const State connected = seat.has_entered ? State::kPlaying : State::kLoading;
  return {player,          seat.account, seat.connection ? connected : State::kSuspended,
          seat.connection, seat.pawn,    now_ - seat.taken_at};
}

}  // namespace throng
