// What goes through the broker, each as one of its messages. The pieces in them make up what messages.h has.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "common/base/result.h"
#include "protocol/sealing/keys.h"
#include "server/cluster/wire/piece_log.h"
#include "server/frame/commands.h"
#include "server/net/shard_reports.h"

namespace throng {

// An edge's slot says which numbers its shards have.
inline constexpr size_t kMaxEdges = 256;
inline constexpr uint16_t kShardsPerEdge = 128;
enum class EdgeSlot : uint8_t {};
inline EdgeSlot EdgeOf(ConnectionId connection) {
  return static_cast<EdgeSlot>(connection.shard / kShardsPerEdge);
}

inline constexpr size_t kMaxEdgeNameBytes = 128;

// Each side says something this often, and ends a session after this long without a word.
inline constexpr Duration kHeartbeatInterval = std::chrono::milliseconds(200);
inline constexpr Duration kSessionLimit = kSilenceLimit;
// Meanwhile an edge that has been out of touch for this long is not one to resume on.
inline constexpr Duration kCutOffLimit = std::chrono::seconds(1);

// Of one side's own pieces, unacknowledged.
inline constexpr size_t kWindowBytes = size_t{1} << 20;

// One start of a world.
enum class WorldId : uint64_t {};

// One stay of an edge in a world.
struct SessionId {
  uint64_t edge = 0;  // at random, for each start of the process
  uint32_t number = 0;

  auto operator<=>(const SessionId&) const = default;
};

class Subjects {
 public:
  explicit Subjects(const std::string& name) : prefix_("throng." + name + ".") {}

  std::string Frames() const { return prefix_ + "frames"; }
  std::string World() const { return prefix_ + "world"; }
  std::string Beacons() const { return prefix_ + "beacons"; }
  std::string Edge(uint64_t edge) const { return prefix_ + "edge." + std::to_string(edge); }

 private:
  std::string prefix_;
};

// Of the world or an edge, since its start.
struct LinkStats {
  uint64_t gaps = 0;       // pieces that it had to ask for
  uint64_t resends = 0;    // pieces that it sent again
  uint64_t malformed = 0;  // messages that it dropped
  Traffic traffic;
};

namespace packet {

// From a world, for others of its name. Of two, the greater stays.
struct Beacon {
  bool has_edges = false;
  bool is_running = false;
  int64_t seniority = 0;  // the seconds from its start to 1970
  WorldId world{};

  auto operator<=>(const Beacon&) const = default;
};

struct EdgeStanding {
  SessionId session;
  uint64_t pieces_sent = 0;  // to it alone
  PieceReceipt receipt;
  // The time in its last packet, by its own clock, and how long the world has had that.
  Instant echo;
  Duration held{};
};

// From the world to every edge.
struct Broadcast {
  WorldId world{};
  Instant sent;  // by the world's clock
  uint64_t pieces_sent = 0;
  std::optional<Piece> piece;
  std::vector<EdgeStanding> edges;
  bool is_last = false;
};

struct Hello {
  WorldId world{};
  SessionId session;
  Instant sent;
  std::string name;
  std::string region;
  Endpoints endpoints;  // its own
  std::optional<Key> public_key;
  std::vector<Key> token_keys;  // hashes
};

struct ToEdge {
  SessionId session;
  bool is_broadcast = false;  // a piece of the frames, sent again
  Piece piece;
};

struct Refusal {
  SessionId session;
  Error error;
};

struct ToWorld {
  WorldId world{};
  SessionId session;
  Instant sent;
  FrameNumber frame;  // the next that it needs
  uint64_t pieces_sent = 0;
  std::optional<Piece> piece;
  PieceReceipt receipt;
  std::vector<uint64_t> missing_frames;  // pieces of them
  std::vector<MoveCommand> moves;        // which are never sent again
};

// From an edge to itself. It tells a silent world from a silent broker.
struct Echo {};

}  // namespace packet

using Packet = std::variant<packet::Beacon, packet::Broadcast, packet::Hello, packet::ToEdge, packet::Refusal,
                            packet::ToWorld, packet::Echo>;

// The release, and the revision of all these formats.
std::string ClusterVersion();

// What surrounds a packet is the same in every version: a checksum, and the version as text.
std::string Wrap(std::string_view version, std::string_view body);
struct Unwrapped {
  std::string version;
  std::string_view body;
};
std::optional<Unwrapped> Unwrap(std::string_view bytes);

std::string EncodePacket(const Packet& packet);
std::optional<Packet> DecodePacket(std::string_view body);

// By which two processes can tell whether they share a token key.
std::vector<Key> HashTokenKeys(const std::vector<std::string>& keys);

}  // namespace throng
