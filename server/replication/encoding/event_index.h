// One frame's events as stream messages: each is encoded once, and indexed by who may receive it.
#pragma once

#include <bitset>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "server/frame/events.h"
#include "server/replication/encoding/coded_frame.h"
#include "server/replication/sending/kept_messages.h"

namespace throng {

ServerMessage ToMessage(const NoticeBody& body);
Keep KeepOf(const ServerMessage& message);

class EventIndex {
 public:
  struct Encoded {
    StreamMessage message;
    Keep keep{};
  };

  explicit EventIndex(const GameTypes& game) : game_(game) {}

  // The events must outlive the calls that follow.
  void Compose(const FrameEvents& events);

  const FrameEvents& Events() const { return *events_; }
  std::span<const StreamMessage> Spawns() const { return spawns_; }
  std::span<const StreamMessage> Destroys() const { return destroys_; }

  bool IsDestroyed(Slot slot) const { return destroyed_[slot]; }

  bool ReachesMidground() const { return reaches_midground_; }
  bool HasRanges() const { return longest_range_ > 0; }

  // These add the places of notices to `found`, in no order.
  void FindFor(PlayerId player, std::vector<uint32_t>& found) const;
  void FindInRange(Vec3 position, std::vector<uint32_t>& found) const;  // and some that are not
  void FindOfRun(RunId run, std::vector<uint32_t>& found) const;
  void FindAbout(std::span<const Slot> members, Level level, PlayerId viewer,
                 std::vector<uint32_t>& found) const;

  // The slots that the notices for a foreground are about.
  std::span<const Slot> Subjects() const { return subjects_; }

  const Encoded& MessageOf(uint32_t notice);

 private:
  static constexpr uint32_t kEnd = UINT32_MAX;

  void ComposeLifecycle();

  const GameTypes& game_;
  const FrameEvents* events_ = nullptr;
  std::vector<StreamMessage> spawns_;
  std::vector<StreamMessage> destroys_;
  std::bitset<kMaxActors> destroyed_;
  std::vector<Encoded> notices_;  // null until someone needs it
  std::vector<std::pair<PlayerId, uint32_t>> by_player_;
  std::vector<std::pair<RunId, uint32_t>> by_run_;
  std::vector<uint32_t> for_everyone_;
  std::vector<std::pair<int64_t, uint32_t>> by_x_;  // those for everyone within a range
  int32_t longest_range_ = 0;
  bool reaches_midground_ = false;

  // A linked list of notices for each slot.
  std::vector<uint32_t> first_about_ = std::vector<uint32_t>(kMaxActors, kEnd);
  std::vector<uint32_t> next_about_;
  std::vector<Slot> subjects_;
  std::vector<uint8_t> is_subject_ = std::vector<uint8_t>(kMaxActors);
};

// The messages that list every actor of a frame and their attachments, for a client that joins on it.
std::vector<StreamMessage> ComposeRoster(const GameTypes& game, const Frame& frame);

}  // namespace throng
