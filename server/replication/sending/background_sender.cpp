#include "server/replication/sending/background_sender.h"

#include <algorithm>

namespace throng {
namespace {

// How many frames of reordering are not yet taken for loss.
constexpr int kReorderFrames = 2;

// Beyond this many unacknowledged pieces, no slice starts a new turn.
constexpr size_t kMaxPiecesInFlight = 512;

}  // namespace

void BackgroundSender::Acknowledge(Acks acks, FrameNumber heard_up_to) {
  const auto is_decided = [&](const Piece& piece) {
    if (!acks.Contains(piece.sequence)) {
      if (static_cast<int16_t>(heard_up_to.value - piece.sent_on) <= kReorderFrames) return false;
      lost_.push_back(piece);
    } else if (piece.keyframe && --keyframes_[piece.slice].parts_missing == 0) {
      keyframes_[piece.slice].codes.reset();
      --keyframes_missing_;
    }
    return true;
  };
  std::erase_if(in_flight_, is_decided);
}

void BackgroundSender::Send(FrameNumber now, const SliceChains& chains, BitWriter& scratch,
                            const ClientOutput& output) {
  const Batch batch{now, chains, scratch, output};
  if (sent_.size() != chains.size()) {
    sent_.resize(chains.size(), kNone);
    keyframes_.resize(chains.size());
  }

  if (!copies_.empty()) SendCopies(batch);
  auto lost = lost_.begin();
  for (; lost != lost_.end() && output.budget.Allows(Channel::kBackground); ++lost) Repair(batch, *lost);
  lost_.erase(lost_.begin(), lost);

  // Slices take turns, so that on a short budget all of them slow down alike.
  for (size_t turns = 0; turns < chains.size(); ++turns) {
    if (chains[next_turn_] && sent_[next_turn_] != chains[next_turn_]->newest) {
      if (!MaySend(batch)) break;
      CatchUp(batch, static_cast<uint8_t>(next_turn_));
    }
    next_turn_ = next_turn_ + 1 < chains.size() ? next_turn_ + 1 : 0;
  }
  Flush(batch);
}

std::optional<LevelProgress> BackgroundSender::GetProgress(size_t slice, FrameNumber now,
                                                           const SliceChains& chains) const {
  if (slice >= sent_.size() || !chains[slice]) return std::nullopt;
  const SliceChain& chain = *chains[slice];
  const auto frame_of = [&](int64_t link) {
    return link == kNone ? std::nullopt : std::optional(chain.FrameOf(link));
  };
  const int64_t held = HeldLink(slice);
  const int64_t next = held != kNone ? held + 1 : std::max(keyframes_[slice].link, chain.oldest);
  const FrameNumber until = next > chain.newest
                                ? std::max(chain.FrameOf(held), now - kFramesPerUpdate.background)
                                : chain.FrameOf(next) - kFramesPerUpdate.background;
  return LevelProgress{frame_of(sent_[slice]), frame_of(held), until};
}

// The last link that the client has acknowledged with no gap before it.
int64_t BackgroundSender::HeldLink(size_t slice) const {
  const Keyframe& keyframe = keyframes_[slice];
  if (keyframe.codes || sent_[slice] == kNone) return keyframe.held_before;
  int64_t held = sent_[slice];
  for (const std::span<const Piece> pieces : {std::span(in_flight_), std::span(lost_)}) {
    for (const Piece& piece : pieces) {
      if (piece.slice == slice && piece.link > keyframe.link) held = std::min(held, piece.link - 1);
    }
  }
  return held;
}

bool BackgroundSender::MaySend(const Batch& batch) const {
  return in_flight_.size() < kMaxPiecesInFlight && batch.output.budget.Allows(Channel::kBackground);
}

void BackgroundSender::Repair(const Batch& batch, Piece piece) {
  if (piece.keyframe) return AddPiece(batch, piece);
  if (sent_[piece.slice] == kNone || piece.link <= keyframes_[piece.slice].link) return;
  if (piece.link < batch.chains[piece.slice]->oldest) {
    keyframes_[piece.slice].held_before = HeldLink(piece.slice);
    sent_[piece.slice] = kNone;
  } else {
    if (++piece.repairs > 1) copies_.push_back(piece);
    AddPiece(batch, piece);
  }
}

// The ring lasts only a few long round trips, so a delta that keeps being lost goes again on the next frame.
// Nothing keeps track of that copy.
void BackgroundSender::SendCopies(const Batch& batch) {
  for (const Piece& piece : copies_) {
    if (piece.link >= batch.chains[piece.slice]->oldest && MaySend(batch)) AddPiece(batch, piece, true);
  }
  copies_.clear();
}

// Sends the deltas that the client lacks, or a keyframe if they are gone or would be longer. While a keyframe
// is on its way no other overtakes it, and the deltas stop short of where the client would give up on it.
void BackgroundSender::CatchUp(const Batch& batch, uint8_t slice) {
  const SliceChain& chain = *batch.chains[slice];
  int64_t& sent = sent_[slice];
  const bool awaits_keyframe = keyframes_missing_ > 0 && keyframes_[slice].codes;
  if (awaits_keyframe && keyframes_[slice].link < chain.oldest) return;
  const auto deltas_are_shorter = [&] {
    size_t bytes = 0;
    for (int64_t link = sent + 1; link <= chain.newest; ++link) bytes += chain[link].delta.size();
    return bytes <= chain[chain.newest].keyframe.size();
  };
  if (sent != kNone && sent + 1 >= chain.oldest && deltas_are_shorter()) {
    while (sent < chain.newest) AddCode(batch, {.link = ++sent, .slice = slice});
  } else if (!awaits_keyframe) {
    const int64_t held = HeldLink(slice);
    sent = chain.newest;
    keyframes_[slice] = {sent, chain.ring[sent % kSliceRingLinks],
                         SlicePiece::LastPartOf(chain[sent].keyframe.size()) + size_t{1}, held};
    ++keyframes_missing_;
    AddCode(batch, {.link = sent, .slice = slice, .keyframe = true});
  }
}

Bytes BackgroundSender::CodeOf(const Batch& batch, const Piece& piece) const {
  return piece.keyframe ? keyframes_[piece.slice].codes->keyframe
                        : (*batch.chains[piece.slice])[piece.link].delta;
}

// A narrow link would lose most of a burst, so the later parts may wait.
void BackgroundSender::AddCode(const Batch& batch, Piece piece) {
  for (const uint16_t last = SlicePiece::LastPartOf(CodeOf(batch, piece).size()); piece.part <= last;
       ++piece.part)
    piece.part == 0 || MaySend(batch) ? AddPiece(batch, piece) : lost_.push_back(piece);
}

void BackgroundSender::AddPiece(const Batch& batch, Piece piece, bool is_copy) {
  const Bytes code = CodeOf(batch, piece);
  const size_t offset = piece.part * SlicePiece::kMaxBytes;
  const Bytes bytes = code.subspan(offset, std::min(SlicePiece::kMaxBytes, code.size() - offset));
  if (batch.pieces.ByteCount() + bytes.size() > SlicePiece::kMaxBytes) Flush(batch);

  SlicePiece{piece.slice, piece.keyframe, Wrap(piece.link), piece.part, SlicePiece::LastPartOf(code.size()),
             bytes}
      .Write(batch.pieces);
  piece.sent_on = Wrap(batch.now.value);
  piece.sequence = next_sequence_;
  if (!is_copy) in_flight_.push_back(piece);
  if (batch.pieces.ByteCount() >= SlicePiece::kMaxBytes) Flush(batch);
}

void BackgroundSender::Flush(const Batch& batch) {
  if (batch.pieces.ByteCount() == 0) return;
  batch.output.Send(Channel::kBackground, batch.output.encoder.Encode(
                                              message::Background{next_sequence_++, batch.pieces.Written()}));
  batch.pieces.Clear();
}

}  // namespace throng
