#include "server/replication/sending/background_sender.h"

#include <algorithm>

#include "protocol/background/slice_piece.h"

namespace throng {
namespace {

// How many frames of reordering are not yet taken for loss.
constexpr int kReorderFrames = 2;

// Beyond this many unacknowledged pieces, or with one that is this old, no slice starts a new turn.
constexpr size_t kMaxPiecesInFlight = 512;
constexpr int kMaxPieceFrames = 5 * kFramesPerSecond;

// At the full rate, up to this many deltas are shorter than the one that would span them.
constexpr int64_t kMaxDeltasAtOnce = 4;

static_assert(kMaxPieceFrames / kFramesPerUpdate.background + 2 * kMaxDeltasAtOnce < kMaxDeltasAhead);

}  // namespace

void BackgroundSender::Acknowledge(Acks acks, FrameNumber heard_up_to, const StreamSender& stream) {
  odds_.Acknowledge(stream);
  std::erase_if(in_flight_, [&](const Piece& piece) {
    if (acks.Contains(piece.sequence)) return true;
    if (static_cast<int16_t>(heard_up_to.value - piece.sent_on) <= kReorderFrames) return false;
    lost_.push_back(piece);
    return true;
  });
}

// The client keeps two sets of odds, so no piece may still need the one that it would forget.
void BackgroundSender::OfferOdds(const std::shared_ptr<const SharedOdds>& odds, StreamSender& stream,
                                 FrameNumber now) {
  const auto needs_older = [this](const Piece& piece) { return piece.codebook != odds_.Number(); };
  if (std::ranges::none_of(in_flight_, needs_older) && std::ranges::none_of(lost_, needs_older))
    odds_.Offer(odds, stream, now);
}

void BackgroundSender::Send(FrameNumber now, int slowness, BackgroundWorkspace& workspace,
                            const ClientOutput& output) {
  const Batch batch{now, slowness, workspace.cache, workspace.pieces, output};
  const std::span<const int64_t> due = workspace.cache.DueLinks(slowness);
  if (sent_.size() != due.size()) {
    sent_.resize(due.size(), SliceDelta::kNoLink);
    latest_.resize(due.size());
  }
  if (!copies_.empty() || !lost_.empty()) Repair(batch);

  // Slices take turns, so that on a short budget all of them slow down alike.
  for (size_t turns = 0; turns < due.size(); ++turns) {
    if (sent_[next_turn_] < due[next_turn_] && !AwaitsFirstDelta(next_turn_)) {
      if (!MaySend(batch) || AwaitsOldPiece(now)) {
        output.budget.NoteBackgroundWaiting();
        break;
      }
      CatchUp(batch, static_cast<uint8_t>(next_turn_));
    }
    next_turn_ = next_turn_ + 1 < due.size() ? next_turn_ + 1 : 0;
  }
  Flush(batch);
}

std::optional<LevelProgress> BackgroundSender::GetProgress(size_t slice, FrameNumber now,
                                                           const SliceChains& chains) const {
  if (slice >= sent_.size() || !chains[slice]) return std::nullopt;
  const SliceChain& chain = *chains[slice];
  const SliceDelta* latest = latest_[slice].delta.get();
  if (latest == nullptr)
    return LevelProgress{.current_until = chain[chain.Oldest()]->frame - kFramesPerUpdate.background};

  // The last link that the client has acknowledged with no gap before it.
  int64_t held = latest->key.to;
  FrameNumber held_frame = latest->contents->frame;
  for (const std::span<const Piece> pieces : {std::span(in_flight_), std::span(lost_)}) {
    for (const Piece& piece : pieces) {
      if (piece.slice != slice || piece.delta->key.from >= held) continue;
      held = piece.delta->key.from;
      held_frame = held != SliceDelta::kNoLink ? piece.delta->from_frame
                                               : piece.delta->contents->frame - kFramesPerUpdate.background;
    }
  }
  LevelProgress progress{latest->contents->frame, std::nullopt, held_frame};
  if (held == SliceDelta::kNoLink) return progress;
  progress.acknowledged = held_frame;
  if (held + 1 >= chain.Oldest())
    progress.current_until = std::max(
        held_frame, (held == chain.newest ? now : chain[held + 1]->frame) - kFramesPerUpdate.background);
  return progress;
}

bool BackgroundSender::MaySend(const Batch& batch) const {
  return in_flight_.size() < kMaxPiecesInFlight && batch.output.budget.Allows(Channel::kBackground);
}

// At a join the link's speed is not known yet, and on a narrow one all that followed would be lost and stale.
bool BackgroundSender::AwaitsFirstDelta(size_t slice) const {
  const auto is_of_it = [slice](const Piece& piece) { return piece.slice == slice; };
  const SliceDelta* latest = latest_[slice].delta.get();
  return latest != nullptr && latest->key.from == SliceDelta::kNoLink &&
         (std::ranges::any_of(in_flight_, is_of_it) || std::ranges::any_of(lost_, is_of_it));
}

bool BackgroundSender::AwaitsOldPiece(FrameNumber now) const {
  return std::ranges::any_of(
      in_flight_, [now](const Piece& piece) { return Wrap(now.value - piece.made_on) > kMaxPieceFrames; });
}

// A slice stands still until it is repaired, so a piece that keeps being lost goes again on the next frame.
// Nothing keeps track of that copy.
void BackgroundSender::Repair(const Batch& batch) {
  for (const Piece& piece : std::exchange(copies_, {})) {
    if (MaySend(batch)) Write(batch, piece);
  }
  auto lost = lost_.begin();
  for (; lost != lost_.end() && batch.output.budget.Allows(Channel::kBackground); ++lost) {
    if (++lost->repairs > 1) copies_.push_back(*lost);
    AddPiece(batch, std::move(*lost));
  }
  lost_.erase(lost_.begin(), lost);
  if (!lost_.empty()) batch.output.budget.NoteBackgroundWaiting();
}

// One delta can span any number of links, but it and the next are then longer.
void BackgroundSender::CatchUp(const Batch& batch, uint8_t slice) {
  const int64_t due = batch.cache.DueLinks(batch.slowness)[slice];
  if (sent_[slice] == SliceDelta::kNoLink) return AddDelta(batch, slice, batch.cache.Chains()[slice]->newest);
  if (batch.slowness > 0 || due - sent_[slice] > kMaxDeltasAtOnce) return AddDelta(batch, slice, due);
  while (sent_[slice] < due) AddDelta(batch, slice, sent_[slice] + 1);
}

// A narrow link would lose most of a burst, so the later parts may wait.
void BackgroundSender::AddDelta(const Batch& batch, uint8_t slice, int64_t link) {
  auto& [delta, count] = latest_[slice];
  delta = batch.cache.Find(slice, delta.get(), link, batch.slowness, odds_.Current());
  sent_[slice] = link;
  for (uint16_t part = 0; part <= SlicePiece::LastPartOf(delta->bytes.size()); ++part) {
    Piece piece{.delta = delta,
                .number = count,
                .made_on = Wrap(batch.now.value),
                .part = part,
                .slice = slice,
                .codebook = odds_.Number()};
    part == 0 || MaySend(batch) ? AddPiece(batch, std::move(piece)) : lost_.push_back(std::move(piece));
  }
  ++count;
}

void BackgroundSender::Write(const Batch& batch, const Piece& piece) {
  const Bytes delta = piece.delta->bytes;
  const size_t offset = piece.part * SlicePiece::kMaxBytes;
  const Bytes bytes = delta.subspan(offset, std::min(SlicePiece::kMaxBytes, delta.size() - offset));
  if (batch.pieces.ByteCount() + bytes.size() > SlicePiece::kMaxBytes) Flush(batch);
  SlicePiece{piece.slice, piece.codebook, piece.number, piece.part, SlicePiece::LastPartOf(delta.size()),
             bytes}
      .Write(batch.pieces);
}

void BackgroundSender::AddPiece(const Batch& batch, Piece piece) {
  Write(batch, piece);
  piece.sent_on = Wrap(batch.now.value);
  piece.sequence = next_sequence_;
  in_flight_.push_back(std::move(piece));
  // On a narrow link each is paid for at once, so that the next waits for the line.
  if (batch.pieces.ByteCount() >= SlicePiece::kMaxBytes || batch.output.budget.IsNarrow()) Flush(batch);
}

void BackgroundSender::Flush(const Batch& batch) {
  if (batch.pieces.ByteCount() == 0) return;
  batch.output.Send(Channel::kBackground, batch.output.encoder.Encode(
                                              message::Background{next_sequence_++, batch.pieces.Written()}));
  batch.pieces.Clear();
}

}  // namespace throng
