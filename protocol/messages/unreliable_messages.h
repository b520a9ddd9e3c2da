// The unreliable messages as plain values. Only their encoders and decoders see the layout.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "common/abilities/request.h"
#include "common/base/time.h"
#include "common/game/level.h"
#include "common/movement/movement.h"
#include "protocol/coding/bits.h"
#include "protocol/coding/sequence.h"
#include "protocol/snapshots/snapshot_codec.h"

namespace throng {

// With its envelope, room for sealing, and ENet's headers, a body of this size still fits one datagram.
inline constexpr size_t kMaxStateBodyBytes = 1136;

// Each input message repeats the latest moves, so that a lost datagram loses none.
inline constexpr size_t kMaxMovesPerInput = 6;
// It repeats their ability requests too, so that a lost datagram does not part a request from its move.
inline constexpr size_t kMaxEarlyRequests = 4;

// A snapshot or a piece of the background tells this many codebooks apart.
inline constexpr int kCodebookNumbers = 4;

// A `Bytes` member points into the buffer that the message was decoded from.
namespace message {

struct Snapshot {
  uint16_t frame = 0;
  std::optional<uint16_t> needs;
  Baseline baseline;
  uint8_t codebook = 0;
  MemberRange range;
  Bytes body;
};

// Stands in for the foreground's snapshots while the definition downloads, so that the link can be measured.
struct FrameMark {
  uint16_t frame = 0;
};

struct Background {
  uint16_t sequence = 0;
  Bytes pieces;
};

struct Receipt {
  static constexpr int kCountBits = 24;

  PerLevel<Acks> levels;  // frames for the near levels, sequence numbers for the background
  // In bytes: of the server's stream, and of all that the transport has had from the server. Only their low
  // bits travel.
  uint32_t stream = 0;
  uint32_t received = 0;
};

struct EarlyRequest {
  uint16_t position = 0;  // on the client's stream
  AbilityRequest request;
};

struct Input {
  Receipt receipt;
  uint16_t newest_move = 0;
  size_t move_count = 0;
  std::array<MoveInput, kMaxMovesPerInput> moves{};  // oldest first
  std::optional<Duration> ping;
  std::optional<PoseClaim> claim;
  uint16_t checksum = 0;  // of the pawn after the newest move
  // On the newest move the client showed this frame, and time-sensitive montages this many frames later.
  uint16_t view_frame = 0;
  uint8_t view_lead = 0;
  std::vector<EarlyRequest> requests;
  uint16_t possession = 0;  // that the moves and the claim are for
};

struct Pong {
  Duration ping{};
  Duration server_time{};
  uint32_t handled = 0;  // of the client's reliable messages; it wraps
};

}  // namespace message

// Encodes into one buffer, again and again. Each result lasts until the next call.
class StateEncoder {
 public:
  StateEncoder();
  ~StateEncoder();

  Bytes Encode(const message::Snapshot& snapshot);
  Bytes Encode(message::FrameMark mark);
  Bytes Encode(const message::Background& background);
  Bytes Encode(const message::Input& input);
  Bytes Encode(const message::Pong& pong);

 private:
  struct Builder;
  std::unique_ptr<Builder> builder_;
};

std::optional<message::Snapshot> DecodeSnapshot(Bytes bytes);
std::optional<message::FrameMark> DecodeFrameMark(Bytes bytes);
std::optional<message::Background> DecodeBackground(Bytes bytes);
std::optional<message::Input> DecodeInput(Bytes bytes);
std::optional<message::Pong> DecodePong(Bytes bytes);

}  // namespace throng
