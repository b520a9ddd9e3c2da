// A running hash of a world. It is part of the format of recordings.
#pragma once

#include <cstdint>
#include <string>

#include "server/frame/events.h"
#include "server/frame/frame.h"

namespace throng {

// It covers all that any client could be told: actors, poses, properties, calls, and abilities with their
// owners' state. What a script keeps to itself shows only once it has changed one of those.
class StateHash {
 public:
  // Takes every frame, in order, and returns the hash of the run so far.
  uint64_t Add(const GameTypes& game, const Frame& frame, const FrameEvents& events);

 private:
  template <class... Numbers>
  void Put(Numbers... numbers);
  void PutText(const std::string& text);
  void PutClient(PlayerId client);
  void PutPoint(Vec3 point);
  void PutOrder(const event::ViewOrdered& order);
  void PutNotice(const Notice& notice);
  void PutNews(const AbilityMessage& news);
  void PutState(const AbilityState& state);

  uint64_t hash_ = 0;
  std::string bytes_;
};

}  // namespace throng
