#include "protocol/messages/input_codec.h"

#include <utility>

#include "protocol/messages/ability_messages.h"
#include "protocol/messages/verify.h"

namespace throng {
namespace {

// A mask of acknowledgements is told as one of these, less a few bits.
enum Pattern : unsigned { kNoAcks, kEveryOne, kEveryOther, kAnyMask };
constexpr std::array<uint32_t, 4> kMaskOfPattern{0, 0xffff'ffff, 0x5555'5555, 0};
constexpr int kMaxFlips = 5;

constexpr int kPitchBits = 15;
constexpr int kMoveOrder = 1;

void WriteAcks(BitWriter& out, Acks acks, std::optional<uint16_t> near) {
  Pattern pattern = acks.mask == 0 ? kNoAcks : kAnyMask;
  for (const Pattern usual : {kEveryOne, kEveryOther}) {
    if (std::popcount(acks.mask ^ kMaskOfPattern[usual]) <= kMaxFlips) pattern = usual;
  }
  out.Put(pattern, 2);
  if (pattern == kNoAcks) return;
  near ? out.PutSigned(static_cast<int16_t>(*near - acks.newest)) : out.Put(acks.newest, 16);
  if (pattern == kAnyMask) return out.Put(acks.mask, 32);
  for (uint32_t flips = acks.mask ^ kMaskOfPattern[pattern]; flips != 0; flips &= flips - 1)
    out.Put(static_cast<unsigned>(std::countr_zero(flips)) << 1 | 1, 6);
  out.PutFlag(false);
}

Acks ReadAcks(BitReader& in, std::optional<uint16_t> near) {
  const uint32_t pattern = in.Get(2);
  if (pattern == kNoAcks) return {};
  Acks acks{Wrap(near ? int64_t{*near} - in.GetSigned() : int64_t{in.Get(16)}), kMaskOfPattern[pattern]};
  if (pattern == kAnyMask) acks.mask = in.Get(32);
  while (pattern != kAnyMask && in.GetFlag()) acks.mask ^= 1U << in.Get(5);
  return acks;
}

uint16_t NewestOf(Acks acks) { return acks.mask != 0 ? acks.newest : 0; }

Angle PitchOf(int64_t low_bits) { return static_cast<Angle>(static_cast<int16_t>(low_bits << 1) >> 1); }

// A player who holds a key and turns the camera turns the direction with it.
std::array<int16_t, 2> DirectionAfter(const MoveInput& move, int16_t turn) {
  const int64_t sine = int64_t{turn} * 3217 >> 10;  // in 32768ths, of a small angle
  const int64_t versine = sine * sine;
  return {static_cast<int16_t>(move.x - (move.y * sine >> 15) - (move.x * versine >> 31)),
          static_cast<int16_t>(move.y + (move.x * sine >> 15) - (move.y * versine >> 31))};
}

// How the angles changed with the last move.
struct Turning {
  int16_t yaw = 0;
  int16_t pitch = 0;
};

void WriteFirstMove(BitWriter& out, const MoveInput& move) {
  out.PutFlag(move.jump);
  out.Put(move.yaw, 16);
  out.PutFlag(move.pitch != 0);
  if (move.pitch != 0) out.Put(move.pitch & LowBits(kPitchBits), kPitchBits);
  out.PutFlag((move.x | move.y) != 0);
  if ((move.x | move.y) != 0)
    out.Put(static_cast<uint16_t>(move.x) | uint32_t{static_cast<uint16_t>(move.y)} << 16, 32);
}

MoveInput ReadFirstMove(BitReader& in) {
  MoveInput move;
  move.jump = in.GetFlag();
  move.yaw = static_cast<Angle>(in.Get(16));
  if (in.GetFlag()) move.pitch = PitchOf(in.Get(kPitchBits));
  if (!in.GetFlag()) return move;
  move.x = static_cast<int16_t>(in.Get(16));
  move.y = static_cast<int16_t>(in.Get(16));
  return move;
}

void WriteNextMove(BitWriter& out, const MoveInput& last, const MoveInput& move, Turning& turning) {
  const Turning before = std::exchange(
      turning, {static_cast<int16_t>(move.yaw - last.yaw), static_cast<int16_t>(move.pitch - last.pitch)});
  out.PutFlag(move != last);
  if (move == last) return;
  out.PutFlag(move.jump);
  out.PutSigned(static_cast<int16_t>(turning.yaw - before.yaw), kMoveOrder);
  out.PutSigned(static_cast<int16_t>(turning.pitch - before.pitch));
  out.PutFlag(move.x != last.x || move.y != last.y);
  if (move.x == last.x && move.y == last.y) return;
  const auto [x, y] = DirectionAfter(last, turning.yaw);
  out.PutSigned(static_cast<int16_t>(move.x - x), kMoveOrder);
  out.PutSigned(static_cast<int16_t>(move.y - y), kMoveOrder);
}

MoveInput ReadNextMove(BitReader& in, const MoveInput& last, Turning& turning) {
  if (!in.GetFlag()) {
    turning = {};
    return last;
  }
  MoveInput move = last;
  move.jump = in.GetFlag();
  turning.yaw = static_cast<int16_t>(int64_t{turning.yaw} + in.GetSigned(kMoveOrder));
  turning.pitch = static_cast<int16_t>(int64_t{turning.pitch} + in.GetSigned());
  move.yaw = static_cast<Angle>(last.yaw + turning.yaw);
  move.pitch = PitchOf(last.pitch + turning.pitch);
  if (!in.GetFlag()) return move;
  const auto [x, y] = DirectionAfter(last, turning.yaw);
  move.x = static_cast<int16_t>(int64_t{x} + in.GetSigned(kMoveOrder));
  move.y = static_cast<int16_t>(int64_t{y} + in.GetSigned(kMoveOrder));
  return move;
}

void WriteClaim(BitWriter& out, const PoseClaim& claim) {
  const auto& [position, yaw, pitch] = claim.pose;
  for (const int32_t length : {position.x, position.y, position.z})
    out.Put(static_cast<uint32_t>(length), 32);
  for (const uint16_t number : {yaw, pitch, claim.placement}) out.Put(number, 16);
}

PoseClaim ReadClaim(BitReader& in) {
  const auto length = [&] { return static_cast<int32_t>(in.Get(32)); };
  const auto number = [&] { return static_cast<uint16_t>(in.Get(16)); };
  return {{{length(), length(), length()}, number(), number()}, number()};
}

void WriteRequest(BitWriter& out, const message::EarlyRequest& early) {
  flatbuffers::FlatBufferBuilder request(128);
  request.Finish(PackMessage(request, early.request));
  out.Put(early.position, 16);
  out.PutUnsigned(request.GetSize(), 6);
  out.AppendAligned({request.GetBufferPointer(), request.GetSize()});
}

[[gnu::noinline]] bool ReadRequest(BitReader& in, std::vector<message::EarlyRequest>& requests) {
  const auto position = static_cast<uint16_t>(in.Get(16));
  const Bytes bytes = in.GetAligned(in.GetUnsigned(6));
  const std::vector<uint8_t> aligned(bytes.begin(), bytes.end());
  const auto* root = VerifiedRoot<wire::AbilityRequest>(aligned, 2);
  std::optional<AbilityRequest> request = root != nullptr ? UnpackMessage(*root) : std::nullopt;
  if (request) requests.push_back({position, std::move(*request)});
  return request.has_value();
}

}  // namespace

void WriteInput(BitWriter& out, const message::Input& input) {
  const auto& [levels, stream, received] = input.receipt;
  WriteAcks(out, levels.foreground, std::nullopt);
  WriteAcks(out, levels.midground, NewestOf(levels.foreground));
  WriteAcks(out, levels.background, std::nullopt);
  for (const uint32_t count : {stream, received})
    out.Put(count & LowBits(message::Receipt::kCountBits), message::Receipt::kCountBits);

  out.PutUnsigned(input.possession);
  out.Put(input.newest_move, 16);
  out.Put(input.checksum, 16);
  out.PutSigned(static_cast<int16_t>(NewestOf(levels.foreground) - input.view_frame), 3);
  out.PutUnsigned(input.view_lead, 3);
  out.Put(input.move_count, 3);
  if (input.move_count > 0) WriteFirstMove(out, input.moves[0]);
  Turning turning;
  for (size_t i = 1; i < input.move_count; ++i)
    WriteNextMove(out, input.moves[i - 1], input.moves[i], turning);

  out.PutFlag(input.ping.has_value());
  for (int shift = 0; input.ping && shift < 64; shift += 32)
    out.Put(static_cast<uint32_t>(input.ping->count() >> shift), 32);
  out.PutFlag(input.claim.has_value());
  if (input.claim) WriteClaim(out, *input.claim);
  out.PutUnsigned(static_cast<uint32_t>(input.requests.size()));
  for (const message::EarlyRequest& request : input.requests) WriteRequest(out, request);
}

[[gnu::flatten]] std::optional<message::Input> DecodeInput(Bytes bytes) {
  BitReader in(bytes);
  message::Input input;
  auto& [levels, stream, received] = input.receipt;
  levels.foreground = ReadAcks(in, std::nullopt);
  levels.midground = ReadAcks(in, NewestOf(levels.foreground));
  levels.background = ReadAcks(in, std::nullopt);
  stream = in.Get(message::Receipt::kCountBits);
  received = in.Get(message::Receipt::kCountBits);

  input.possession = static_cast<uint16_t>(in.GetUnsigned());
  input.newest_move = static_cast<uint16_t>(in.Get(16));
  input.checksum = static_cast<uint16_t>(in.Get(16));
  input.view_frame = Wrap(int64_t{NewestOf(levels.foreground)} - in.GetSigned(3));
  input.view_lead = static_cast<uint8_t>(in.GetUnsigned(3));
  input.move_count = in.Get(3);
  if (input.move_count > kMaxMovesPerInput) return std::nullopt;
  if (input.move_count > 0) input.moves[0] = ReadFirstMove(in);
  Turning turning;
  for (size_t i = 1; i < input.move_count; ++i)
    input.moves[i] = ReadNextMove(in, input.moves[i - 1], turning);

  if (in.GetFlag()) {
    const uint64_t low = in.Get(32);
    input.ping = Duration{static_cast<int64_t>(uint64_t{in.Get(32)} << 32 | low)};
  }
  if (in.GetFlag()) input.claim = ReadClaim(in);
  const size_t requests = in.GetUnsigned();
  if (requests > kMaxEarlyRequests) return std::nullopt;
  while (input.requests.size() < requests) {
    if (!ReadRequest(in, input.requests)) return std::nullopt;
  }
  if (!in.Ok()) return std::nullopt;
  return input;
}

}  // namespace throng
