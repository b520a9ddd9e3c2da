// What a world and its edges tell each other reliably, and in order.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "server/auth/seat_messages.h"
#include "server/cluster/wire/packets.h"
#include "server/frame/events.h"
#include "server/replication/view_report.h"

namespace throng {

template <class T>
using BySlot = std::vector<std::pair<Slot, T>>;

// Of one streamed property.
struct ValueChange {
  Slot slot = 0;
  uint16_t column = 0;
  bool is_whole = false;  // and so applies to the default
  std::string edit;
};

struct AudienceChange {
  AudienceId audience{};
  std::vector<PlayerId> joined;  // both in order
  std::vector<PlayerId> left;
};

// What makes one Frame of an earlier one, but for the private values. A keyframe's earlier one is empty.
struct StateDelta {
  FrameNumber number;
  std::vector<std::string> poses;  // steps of a PoseCoder
  std::vector<int64_t> touched;    // frames ago
  BySlot<Occupant> occupants;
  std::vector<BySlot<Word>> words;  // by column
  std::vector<ValueChange> values;
  BySlot<Attachment> attachments;
  std::vector<AudienceChange> audiences;
  BySlot<std::optional<Collider>> colliders;
  MapMask loaded_maps = 0;
  std::optional<std::vector<std::pair<ActorId, Priority>>> priorities;
  FrameNumber ranking_changed;
  std::optional<NoticeBody> tunings;  // if they have changed
};

// Some of one frame's events.
struct EventShare {
  FrameEvents events;
  std::vector<uint32_t> places;  // of its notices, among all of the frame's
};

// An edge that clients can resume on.
struct ListedEdge {
  EdgeSlot slot{};
  std::string region;
  Endpoints endpoints;
  bool is_cut_off = false;

  bool operator==(const ListedEdge&) const = default;
};

// To every edge. The state of a frame may be skipped, but never its events.
struct FrameMessage {
  StateDelta state;
  Instant epoch;  // by the world's clock
  ViewSettings settings;
  bool is_overloaded = false;
  std::vector<EventShare> events;  // of each frame since the last message
  std::vector<EdgeSlot> with_private_parts;
  std::optional<std::vector<ListedEdge>> edges;  // if they have changed
};

namespace to_edge {

struct Accepted {
  EdgeSlot slot{};
  std::string welcome;            // as a client gets it
  std::optional<Key> secret_key;  // for an edge that has none
  bool allows_resuming = false;
};
struct Keyframe {
  std::optional<StateDelta> state;  // none before the first frame
  FrameNumber next_frame;
  uint64_t next_piece = 0;
  std::vector<ListedEdge> edges;
};
// What only this edge's players may have of a FrameMessage.
struct PrivatePart {
  std::vector<SeatAnswer> takeovers;
  std::vector<EventShare> events;
  std::vector<ValueChange> values;
};
struct Answers {
  std::vector<SeatAnswer> answers;
};
struct ViewQuestion {
  uint64_t number = 0;
  ConnectionId connection;
};
struct Drain {};

}  // namespace to_edge

struct EdgeMessage {
  FrameNumber frame;  // it waits until the edge has every frame before this
  std::variant<to_edge::Accepted, to_edge::Keyframe, to_edge::PrivatePart, to_edge::Answers,
               to_edge::ViewQuestion, to_edge::Drain>
      body;
};

namespace to_world {

// It has the game. A large one takes a while, and a keyframe sent with it would be stale.
struct AskForKeyframe {};
// The commands count as having come before the requests.
struct Batch {
  std::vector<Command> commands;
  std::vector<ClientProgress> progress;
  std::vector<SeatRequest> requests;
};
struct ViewAnswer {
  uint64_t number = 0;
  std::optional<ViewReport> view;  // without its frame
};
struct Stats {
  ShardStats shards;
  LinkStats link;
  std::vector<Key> token_keys;  // as in its Hello, since they rotate
};
struct Draining {};
struct Goodbye {};

}  // namespace to_world

using WorldMessage = std::variant<to_world::AskForKeyframe, to_world::Batch, to_world::ViewAnswer,
                                  to_world::Stats, to_world::Draining, to_world::Goodbye>;

std::string EncodeFrameMessage(const FrameMessage& message);
std::string EncodeEdgeMessage(const EdgeMessage& message);
std::string EncodeWorldMessage(const WorldMessage& message);

// These check the form only.
std::optional<FrameMessage> DecodeFrameMessage(std::string_view bytes);
std::optional<EdgeMessage> DecodeEdgeMessage(std::string_view bytes);
std::optional<WorldMessage> DecodeWorldMessage(std::string_view bytes);

}  // namespace throng
