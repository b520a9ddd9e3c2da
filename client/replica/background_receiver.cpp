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
                               [](const Chain& chain) { return chain.link.has_value(); });
}

bool BackgroundReceiver::Take(const SlicePiece& piece) {
  if (piece.slice >= chains_.size()) chains_.resize(piece.slice + 1U);
  Chain& chain = chains_[piece.slice];
  const int64_t link = Unwrap(piece.link, chain.newest_seen.value_or(piece.link));
  const int64_t newest = std::max(link, chain.newest_seen.value_or(link));
  chain.newest_seen = newest;
  if (chain.link && link <= *chain.link) return true;

  if (piece.last_part == 0 && (piece.keyframe || chain.link == link - 1)) {
    if (!Apply(piece.slice, link, piece.keyframe, piece.bytes)) return false;
  } else {
    Hold(chain, link, piece);
  }
  // The server repairs no further back than its ring. Beyond that it sends a keyframe.
  std::erase_if(chain.held,
                [&](const auto& held) { return newest - held.first.first > 2 * kSliceRingLinks; });
  return Release(piece.slice);
}

void BackgroundReceiver::Hold(Chain& chain, int64_t link, const SlicePiece& piece) {
  HeldCode& code = chain.held[{link, piece.keyframe}];
  const size_t count = piece.last_part + 1U;
  if (code.parts.size() != count) code = {decltype(code.parts)(count), count};
  if (code.parts[piece.part]) return;
  code.parts[piece.part].emplace(piece.bytes.begin(), piece.bytes.end());
  --code.missing;
}

// Applies every held code that has become usable.
bool BackgroundReceiver::Release(size_t slice) {
  Chain& chain = chains_[slice];
  for (const auto& [key, code] : chain.held) {
    const auto [link, keyframe] = key;
    if (code.missing > 0 || (keyframe ? chain.link >= link : chain.link != link - 1)) continue;
    std::vector<uint8_t> whole;
    for (const auto& part : code.parts) {
      if (part) whole.insert(whole.end(), part->begin(), part->end());
    }
    if (!Apply(slice, link, keyframe, whole)) return false;
  }
  std::erase_if(chain.held, [&](const auto& held) { return held.first.first <= chain.link; });
  return true;
}

bool BackgroundReceiver::Apply(size_t slice, int64_t link, bool keyframe, Bytes code) {
  Chain& chain = chains_[slice];
  chain.link = link;
  rounds_per_slice_ += 1.0 / static_cast<double>(chains_.size());
  if (!decode_) return true;
  if (!chain.slice) chain.slice = std::make_unique<Slice>(game_);
  if (!(keyframe ? chain.slice->ApplyKeyframe(code) : chain.slice->ApplyDelta(code))) return false;
  listener_(slice, chain.slice->Contents());
  return true;
}

}  // namespace throng
