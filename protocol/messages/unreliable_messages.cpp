// Snapshots and the background have headers of plain bits: a FlatBuffer around each would be a tenth of a
// client's download.
//
//   snapshot    frame 16, lead 6, span 6, codebook 2, and flags for needs and for a part; then, as
//               flagged, needs 16, and the part's first place and its end, 16 each; then the body
//   frame mark  frame 16
//   background  sequence 16; then the pieces
#include "protocol/messages/unreliable_messages.h"

#include <state_generated.h>

#include "protocol/messages/ability_messages.h"
#include "protocol/messages/verify.h"

namespace throng {
namespace {

constexpr uint16_t kJumpButton = 1;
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
  Bytes Finish(auto root) {
    out.Finish(root);
    return {out.GetBufferPointer(), out.GetSize()};
  }
  flatbuffers::FlatBufferBuilder& Start() {
    out.Clear();
    return out;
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
  std::array<wire::Move, kMaxMovesPerInput> moves;
  for (size_t i = 0; i < input.move_count; ++i) {
    const MoveInput& move = input.moves[i];
    moves[i] = {move.x, move.y, move.yaw,
                static_cast<uint16_t>(move.pitch << 1 | (move.jump ? kJumpButton : 0)), input.checksums[i]};
  }
  const auto& [background, midground, foreground] = input.receipt.levels;
  const wire::Receipt receipt(foreground.mask, midground.mask, background.mask, input.receipt.received,
                              input.receipt.stream, foreground.newest, midground.newest, background.newest);
  flatbuffers::Optional<int64_t> ping;
  if (input.ping) ping = input.ping->count();
  const auto [pose, placement] = input.claim.value_or(PoseClaim{});
  const wire::Claim claim(pose.position.x, pose.position.y, pose.position.z, pose.yaw, pose.pitch, placement);

  auto& out = builder_->Start();
  std::vector<flatbuffers::Offset<wire::EarlyRequest>> requests;
  requests.reserve(input.requests.size());
  for (const auto& [position, request] : input.requests)
    requests.push_back(wire::CreateEarlyRequest(out, position, PackMessage(out, request)));
  const auto packed_requests = requests.empty() ? 0 : out.CreateVector(requests);
  const auto packed_moves = out.CreateVectorOfStructs(moves.data(), input.move_count);
  return builder_->Finish(wire::CreateInput(out, &receipt, packed_moves, input.newest_move, ping,
                                            input.claim ? &claim : nullptr, input.view_frame, input.view_lead,
                                            packed_requests, input.possession));
}

Bytes StateEncoder::Encode(const message::Pong& pong) {
  return builder_->Finish(
      wire::CreatePong(builder_->Start(), pong.ping.count(), pong.server_time.count(), pong.handled));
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

[[gnu::flatten]] std::optional<message::Input> DecodeInput(Bytes bytes) {
  const auto* root = VerifiedRoot<wire::Input>(bytes, 1 + 3 * kMaxEarlyRequests);
  if (root == nullptr || root->moves()->size() > kMaxMovesPerInput) return std::nullopt;
  const wire::Receipt& receipt = *root->receipt();
  message::Input input{
      .receipt = {.levels = {.background = {receipt.background(), receipt.background_mask()},
                             .midground = {receipt.midground(), receipt.midground_mask()},
                             .foreground = {receipt.foreground(), receipt.foreground_mask()}},
                  .stream = receipt.stream(),
                  .received = receipt.received()},
      .newest_move = root->newest_move(),
      .view_frame = root->view_frame(),
      .view_lead = root->view_lead(),
      .possession = root->possession()};
  for (const wire::Move* move : *root->moves()) {
    input.checksums[input.move_count] = move->checksum();
    input.moves[input.move_count++] = {move->x(), move->y(), move->yaw(),
                                       (move->buttons() & kJumpButton) != 0,
                                       static_cast<Angle>(static_cast<int16_t>(move->buttons()) >> 1)};
  }
  if (const auto ping = root->ping()) input.ping = Duration{*ping};
  if (const wire::Claim* claim = root->claim())
    input.claim = {{{claim->x(), claim->y(), claim->z()}, claim->yaw(), claim->pitch()}, claim->placement()};
  for (size_t i = 0; root->requests() != nullptr && i < root->requests()->size(); ++i) {
    const wire::EarlyRequest& early = *root->requests()->Get(static_cast<flatbuffers::uoffset_t>(i));
    std::optional<AbilityRequest> request = UnpackMessage(*early.request());
    if (!request || i == kMaxEarlyRequests) return std::nullopt;
    input.requests.push_back({early.position(), std::move(*request)});
  }
  return input;
}

std::optional<message::Pong> DecodePong(Bytes bytes) {
  const auto* root = VerifiedRoot<wire::Pong>(bytes);
  if (root == nullptr) return std::nullopt;
  const Duration server_time{root->server_time()};
  if (server_time < Duration::zero() || server_time >= DurationOfFrames(kMaxFrame.value)) return std::nullopt;
  return message::Pong{Duration{root->ping()}, server_time, root->handled()};
}

}  // namespace throng
