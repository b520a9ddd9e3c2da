#include "server/replication/background_sender.h"

#include <algorithm>

namespace throng {
namespace {

// How many frames of reordering are not yet taken for loss.
constexpr int kReorderFrames = 2;

// Beyond this many unacknowledged pieces, no slice starts a new turn.
constexpr size_t kMaxPiecesInFlight = 512;

}  // namespace

void BackgroundSender::Acknowledge(Acks acks, FrameNumber heard_up_to) {
  std::erase_if(in_flight_, [&](const Piece& piece) {
    if (acks.Contains(piece.sequence)) return true;
    if (heard_up_to - piece.sent_on <= kReorderFrames) return false;
    lost_.push_back(piece);
    return true;
  });
}

void BackgroundSender::Send(FrameNumber now, const SliceChains& chains, BitWriter& scratch,
                            const Outlet& outlet) {
  const Batch batch{now, chains, scratch, outlet};
  slices_.resize(chains.size());

  auto lost = lost_.begin();
  for (; lost != lost_.end() && outlet.budget.Allows(Channel::kBackground); ++lost) Repair(batch, *lost);
  lost_.erase(lost_.begin(), lost);

  // Slices take turns, so that on a short budget all of them slow down alike.
  for (size_t turns = 0; turns < chains.size() && MaySend(batch); ++turns) {
    const size_t slice = next_turn_;
    next_turn_ = slice + 1 < chains.size() ? slice + 1 : 0;
    if (chains[slice] && slices_[slice].sent != chains[slice]->newest)
      CatchUp(batch, static_cast<uint8_t>(slice));
  }
  Flush(batch);
}

bool BackgroundSender::MaySend(const Batch& batch) const {
  return in_flight_.size() < kMaxPiecesInFlight && batch.outlet.budget.Allows(Channel::kBackground);
}

void BackgroundSender::Repair(const Batch& batch, const Piece& piece) {
  Progress& progress = slices_[piece.slice];
  const bool superseded = progress.sent == kNone || piece.link < progress.keyframe + (piece.keyframe ? 0 : 1);
  if (superseded) return;
  if (!piece.keyframe && piece.link < batch.chains[piece.slice]->oldest) {
    progress.sent = kNone;
  } else {
    AddPiece(batch, piece);
  }
}

// Sends the deltas that the client lacks, or a keyframe if they are gone or would be longer.
void BackgroundSender::CatchUp(const Batch& batch, uint8_t slice) {
  const SliceChain& chain = *batch.chains[slice];
  Progress& progress = slices_[slice];
  const auto deltas_are_shorter = [&] {
    size_t bytes = 0;
    for (int64_t link = progress.sent + 1; link <= chain.newest; ++link) bytes += chain[link].delta.size();
    return bytes <= chain[chain.newest].keyframe.size();
  };
  if (progress.sent != kNone && progress.sent + 1 >= chain.oldest && deltas_are_shorter()) {
    for (int64_t link = progress.sent + 1; link <= chain.newest; ++link)
      AddCode(batch, {.link = link, .slice = slice});
  } else {
    AddCode(batch,
            {.keyframe = chain.ring[chain.newest % kSliceRingLinks], .link = chain.newest, .slice = slice});
    progress.keyframe = chain.newest;
  }
  progress.sent = chain.newest;
}

void BackgroundSender::AddCode(const Batch& batch, Piece piece) {
  const Bytes code =
      piece.keyframe ? piece.keyframe->keyframe : (*batch.chains[piece.slice])[piece.link].delta;
  // A narrow link would lose most of a burst.
  for (; piece.part <= SlicePiece::LastPartOf(code.size()); ++piece.part)
    piece.part == 0 || MaySend(batch) ? AddPiece(batch, piece) : lost_.push_back(piece);
}

void BackgroundSender::AddPiece(const Batch& batch, Piece piece) {
  const Bytes code =
      piece.keyframe ? piece.keyframe->keyframe : (*batch.chains[piece.slice])[piece.link].delta;
  const size_t offset = piece.part * SlicePiece::kMaxBytes;
  const Bytes bytes = code.subspan(offset, std::min(SlicePiece::kMaxBytes, code.size() - offset));
  if (batch.pieces.ByteCount() + bytes.size() > SlicePiece::kMaxBytes) Flush(batch);

  SlicePiece{piece.slice, piece.keyframe != nullptr,           Wrap(piece.link),
             piece.part,  SlicePiece::LastPartOf(code.size()), bytes}
      .Write(batch.pieces);
  piece.sent_on = batch.now;
  piece.sequence = next_sequence_;
  in_flight_.push_back(std::move(piece));
  if (batch.pieces.ByteCount() >= SlicePiece::kMaxBytes) Flush(batch);
}

void BackgroundSender::Flush(const Batch& batch) {
  if (batch.pieces.ByteCount() == 0) return;
  batch.outlet.Send(Channel::kBackground, batch.outlet.encoder.Encode(
                                              message::Background{next_sequence_++, batch.pieces.Written()}));
  batch.pieces.Clear();
}

}  // namespace throng
