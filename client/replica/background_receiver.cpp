#include "client/replica/background_receiver.h"

#include <algorithm>

namespace throng {

bool BackgroundReceiver::Receive(const message::Background& message) {
  acks_.Add(message.sequence);
  for (BitReader in(message.pieces); in.BytesLeft() > 0;) {
    const SlicePiece piece = SlicePiece::Read(in);
    if (!in.Ok() || !Take(piece)) return false;
  }
  return true;
}

const SliceContents* BackgroundReceiver::ContentsOf(size_t slice) const {
  return slice < chains_.size() && chains_[slice].slice ? &chains_[slice].slice->Contents() : nullptr;
}

size_t BackgroundReceiver::CountAmongFirst(size_t slices) const {
  return std::ranges::count_if(std::span(chains_).first(std::min(slices, chains_.size())),
                               [](const Chain& chain) { return chain.next > 0; });
}

bool BackgroundReceiver::Take(const SlicePiece& piece) {
  if (piece.slice >= chains_.size()) chains_.resize(piece.slice + 1U);
  Chain& chain = chains_[piece.slice];
  constexpr int kSpareBits = 16 - SlicePiece::kNumberBits;
  const int ahead = static_cast<int16_t>(Wrap(piece.number - chain.next) << kSpareBits) >> kSpareBits;
  if (ahead < 0) return true;
  if (ahead > kMaxDeltasAhead) return false;

  if (ahead > 0 || piece.last_part > 0) {
    Hold(chain.held[chain.next + ahead], piece);
  } else if (!Apply(piece.slice, piece.codebook, piece.bytes)) {
    return false;
  }
  return Release(piece.slice);
}

void BackgroundReceiver::Hold(HeldDelta& delta, const SlicePiece& piece) {
  const size_t count = piece.last_part + 1U;
  if (delta.parts.size() != count) delta = {decltype(delta.parts)(count), count, piece.codebook};
  if (delta.parts[piece.part]) return;
  delta.parts[piece.part].emplace(piece.bytes.begin(), piece.bytes.end());
  --delta.missing;
}

// Applies every held delta whose turn has come.
bool BackgroundReceiver::Release(size_t slice) {
  Chain& chain = chains_[slice];
  for (; !chain.held.empty(); chain.held.erase(chain.held.begin())) {
    const auto& [number, delta] = *chain.held.begin();
    if (number < chain.next) continue;
    if (number > chain.next || delta.missing > 0) break;
    std::vector<uint8_t> whole;
    for (const auto& part : delta.parts) {
      if (part) whole.insert(whole.end(), part->begin(), part->end());
    }
    if (!Apply(slice, delta.codebook, whole)) return false;
  }
  return true;
}

bool BackgroundReceiver::Apply(size_t slice, uint8_t codebook, Bytes delta) {
  Chain& chain = chains_[slice];
  ++chain.next;
  rounds_per_slice_ += 1.0 / static_cast<double>(chains_.size());
  if (!decode_) return true;
  if (!chain.slice) chain.slice = std::make_unique<Slice>(game_);
  if (!odds_.Has(codebook) || !chain.slice->Apply(delta, odds_[codebook], counts_)) return false;
  listener_(slice, *chain.slice);
  return true;
}

}  // namespace throng
