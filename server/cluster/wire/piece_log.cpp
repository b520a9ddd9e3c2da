#include "server/cluster/wire/piece_log.h"

#include <algorithm>
#include <utility>

namespace throng {
namespace {

// So that empty pieces count too.
size_t CostOf(const Piece& piece) { return sizeof piece + piece.bytes.size(); }

}  // namespace

void PieceSender::Add(std::string_view message) {
  do {
    const std::string_view bytes = message.substr(0, kMaxPieceBytes);
    message.remove_prefix(bytes.size());
    bytes_ += CostOf(pieces_.emplace_back(Piece{End(), message.empty(), std::string(bytes)}));
  } while (!message.empty());
}

void PieceSender::Send(size_t window, const std::function<void(const Piece&)>& send) {
  for (const uint64_t number : std::exchange(asked_, {})) {
    if (number < first_) continue;
    send(pieces_[number - first_]);
    ++resends_;
  }
  for (; sent_ < End() && sent_bytes_ < window; ++sent_) {
    const Piece& piece = pieces_[sent_ - first_];
    sent_bytes_ += CostOf(piece);
    send(piece);
  }
}

bool PieceSender::Repeat(const std::vector<uint64_t>& missing) {
  for (const uint64_t number : missing) {
    if (number >= first_ && number < sent_ && asked_.size() < PieceReceiver::kMaxMissing &&
        std::ranges::count(asked_, number) == 0)
      asked_.push_back(number);
  }
  return missing.empty() || std::ranges::min(missing) >= first_;
}

void PieceSender::Forget(uint64_t end) {
  for (; first_ < std::min(end, sent_); ++first_, pieces_.pop_front()) {
    bytes_ -= CostOf(pieces_.front());
    sent_bytes_ -= CostOf(pieces_.front());
  }
}

void PieceReceiver::Add(Piece piece) {
  const uint64_t number = piece.number;
  if (number < next_ || number == UINT64_MAX || pieces_.contains(number)) return;
  NoteSent(number + 1);
  if ((number == next_ ? message_.size() : bytes_) > kMaxBytes) return;
  bytes_ += CostOf(piece);
  pieces_.emplace(number, std::move(piece));
}

std::optional<std::string> PieceReceiver::TakeMessage() {
  while (auto entry = pieces_.extract(next_)) {
    Piece& piece = entry.mapped();
    ++next_;
    bytes_ -= CostOf(piece);
    message_ = message_.empty() ? std::move(piece.bytes) : std::move(message_) + piece.bytes;
    if (piece.ends_message) return std::exchange(message_, {});
  }
  return std::nullopt;
}

PieceReceipt PieceReceiver::MakeReceipt(Instant now) {
  PieceReceipt receipt{reported_ = next_};
  uint64_t first_missing = next_;
  while (pieces_.contains(first_missing)) ++first_missing;
  if (std::exchange(stuck_at_, first_missing) != first_missing || first_missing >= asked_up_to_)
    stuck_since_ = now;
  if (now - stuck_since_ >= kRetryInterval) {
    stuck_since_ = now;
    asked_up_to_ = first_missing;
  }
  for (asked_up_to_ = std::max(asked_up_to_, first_missing);
       asked_up_to_ < sent_ && receipt.missing.size() < kMaxMissing; ++asked_up_to_) {
    if (pieces_.contains(asked_up_to_)) continue;
    receipt.missing.push_back(asked_up_to_);
    gaps_ += asked_up_to_ >= counted_up_to_ ? 1 : 0;
  }
  counted_up_to_ = std::max(counted_up_to_, asked_up_to_);
  return receipt;
}

}  // namespace throng
