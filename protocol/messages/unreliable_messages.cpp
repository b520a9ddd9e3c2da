// Snapshots and the background have headers of plain bits: a FlatBuffer around each would be a tenth of a
// client's download.
//
//   snapshot    frame 16, lead 6, span 6, codebook 2, and flags for needs and for a part; then, as
//               flagged, needs 16, and the part's first place and its end, 16 each; then the body
//   frame mark  frame 16
//   background  sequence 16; then the pieces
#include "protocol/messages/unreliable_messages.h"

#include <state_generated.h>

#include "protocol/messages/input_codec.h"
#include "protocol/messages/verify.h"

namespace throng {
namespace {

constexpr size_t kMaxHeaderBytes = 10;

}  // namespace

struct StateEncoder::Builder {
  flatbuffers::FlatBufferBuilder out;
  BitWriter bits;

  Bytes Prefix(Bytes body, const auto& write_header) {
    bits.Clear();
    bits.Write(kMaxHeaderBytes + body.size(), [&](BitCursor& cursor) {
      write_header(cursor);
      cursor.AppendAligned(body);
    });
    return bits.Written();
  }
};

StateEncoder::StateEncoder() : builder_(std::make_unique<Builder>()) {}
StateEncoder::~StateEncoder() = default;

Bytes StateEncoder::Encode(const message::Snapshot& snapshot) {
  return builder_->Prefix(snapshot.body, [&](BitCursor& out) {
    const auto [lead, span] = snapshot.baseline;
    const bool is_part = snapshot.range != MemberRange{};
    const unsigned flags = (snapshot.needs ? 1 : 0) | (is_part ? 2 : 0);
    out.Put(
        snapshot.frame | lead << 16 | span << 22 | snapshot.codebook % kCodebookNumbers << 28 | flags << 30,
        32);
    if (snapshot.needs) out.Put(*snapshot.needs, 16);
    if (is_part) out.Put(snapshot.range.first | uint32_t{snapshot.range.end} << 16, 32);
  });
}

Bytes StateEncoder::Encode(message::FrameMark mark) {
  return builder_->Prefix({}, [&](BitCursor& out) { out.Put(mark.frame, 16); });
}

Bytes StateEncoder::Encode(const message::Background& background) {
  return builder_->Prefix(background.pieces, [&](BitCursor& out) { out.Put(background.sequence, 16); });
}

Bytes StateEncoder::Encode(const message::Input& input) {
  builder_->bits.Clear();
  WriteInput(builder_->bits, input);
  return builder_->bits.Written();
}

Bytes StateEncoder::Encode(const message::Pong& pong) {
  auto& out = builder_->out;
  out.Clear();
  out.Finish(wire::CreatePong(out, pong.ping.count(), pong.server_time.count(), pong.handled));
  return {out.GetBufferPointer(), out.GetSize()};
}

std::optional<message::Snapshot> DecodeSnapshot(Bytes bytes) {
  BitReader in(bytes);
  message::Snapshot snapshot{.frame = static_cast<uint16_t>(in.Get(16))};
  const auto [lead, span] =
      snapshot.baseline = {static_cast<uint8_t>(in.Get(6)), static_cast<uint8_t>(in.Get(6))};
  snapshot.codebook = static_cast<uint8_t>(in.Get(2));
  const bool has_needs = in.GetFlag();
  const bool is_part = in.GetFlag();
  if (has_needs) snapshot.needs = static_cast<uint16_t>(in.Get(16));
  if (is_part) snapshot.range = {static_cast<uint16_t>(in.Get(16)), static_cast<uint16_t>(in.Get(16))};
  snapshot.body = in.GetAligned(in.BytesLeft());
  const bool sound = in.Ok() && lead + span < kHistoryFrames && (lead > 0 || span == 0) &&
                     snapshot.range.first < snapshot.range.end;
  return sound ? std::optional(snapshot) : std::nullopt;
}

std::optional<message::FrameMark> DecodeFrameMark(Bytes bytes) {
  if (bytes.size() != sizeof(uint16_t)) return std::nullopt;
  return message::FrameMark{static_cast<uint16_t>(BitReader(bytes).Get(16))};
}

std::optional<message::Background> DecodeBackground(Bytes bytes) {
  BitReader in(bytes);
  const message::Background background{static_cast<uint16_t>(in.Get(16)), in.GetAligned(in.BytesLeft())};
  return in.Ok() ? std::optional(background) : std::nullopt;
}

std::optional<message::Pong> DecodePong(Bytes bytes) {
  const auto* root = VerifiedRoot<wire::Pong>(bytes);
  if (root == nullptr) return std::nullopt;
  const Duration server_time{root->server_time()};
  if (server_time < Duration::zero() || server_time >= DurationOfFrames(kMaxFrame.value)) return std::nullopt;
  return message::Pong{Duration{root->ping()}, server_time, root->handled()};
}

}  // namespace throng
