// A run of messages that arrives whole, once and in order, over a broker that may lose some. Each is cut into
// numbered pieces, and the receiver asks again for those that it lacks.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/base/time.h"

namespace throng {

inline constexpr size_t kMaxPieceBytes = size_t{256} << 10;

struct Piece {
  uint64_t number = 0;
  bool ends_message = false;
  std::string bytes;
};

struct PieceReceipt {
  uint64_t next = 0;  // it has no more need of those before
  std::vector<uint64_t> missing;
};

class PieceSender {
 public:
  void Add(std::string_view message);

  // Sends the new pieces, as long as fewer than `window` bytes are on their way, and those that were asked
  // for.
  void Send(size_t window, const std::function<void(const Piece&)>& send);

  // Returns false if it no longer has a piece that is missing.
  bool Repeat(const std::vector<uint64_t>& missing);
  // Lets go of the pieces that were sent, up to this one.
  void Forget(uint64_t end);

  uint64_t First() const { return first_; }
  uint64_t Sent() const { return sent_; }
  uint64_t End() const { return first_ + pieces_.size(); }
  size_t Bytes() const { return bytes_; }
  uint64_t Resends() const { return resends_; }

 private:
  std::deque<Piece> pieces_;
  std::vector<uint64_t> asked_;
  uint64_t first_ = 0;
  uint64_t sent_ = 0;
  size_t bytes_ = 0;
  size_t sent_bytes_ = 0;  // of those
  uint64_t resends_ = 0;
};

class PieceReceiver {
 public:
  // Pieces beyond this wait at the sender, and a longer message is never complete.
  static constexpr size_t kMaxBytes = size_t{512} << 20;
  static constexpr size_t kMaxMissing = 128;  // in one receipt
  static constexpr Duration kRetryInterval = std::chrono::milliseconds(300);

  PieceReceiver() : PieceReceiver(0) {}
  explicit PieceReceiver(uint64_t first)
      : next_(first), sent_(first), asked_up_to_(first), stuck_at_(first) {}

  void Add(Piece piece);
  // The sender says how many it has sent, so that the loss of the last shows.
  void NoteSent(uint64_t sent) { sent_ = std::max(sent_, sent); }

  std::optional<std::string> TakeMessage();

  // It names a piece once, and again only if the first that is missing stays away.
  PieceReceipt MakeReceipt(Instant now);
  // Whether a receipt would say something that the last did not.
  bool HasNews() const { return next_ != reported_ || next_ + pieces_.size() < sent_; }

  // Sent, and not yet taken.
  uint64_t Outstanding() const { return sent_ - next_; }
  // The pieces that it has had to ask for.
  uint64_t Gaps() const { return gaps_; }

 private:
  std::map<uint64_t, Piece> pieces_;
  std::string message_;
  size_t bytes_ = 0;
  uint64_t next_;
  uint64_t sent_;
  uint64_t reported_ = 0;
  uint64_t asked_up_to_;
  uint64_t counted_up_to_ = 0;
  uint64_t stuck_at_;
  Instant stuck_since_;
  uint64_t gaps_ = 0;
};

}  // namespace throng
