// Keeps what the stream says an actor did until the actor is there to have done it. The stream can run ahead
// of the snapshot that brings the actor into the foreground. An RPC to the foreground waits for that,
// and the rest only until the actor has appeared.
#pragma once

#include <algorithm>
#include <deque>
#include <vector>

#include "client/replica/replica.h"

namespace throng {

class HeldEvents {
 public:
  // Beyond this many the oldest wait no longer.
  static constexpr size_t kMaxHeld = 4096;

  HeldEvents(const Replica& replica, std::vector<ClientEvent>& events) : replica_(replica), events_(events) {}

  // `newest` is the newest frame that any snapshot has named.
  void Add(ActorId actor, ClientEvent event, FrameNumber newest, bool needs_foreground) {
    held_.push_back({actor, newest, needs_foreground, std::move(event)});
    Release({});
  }

  // `placed` is the frame of the snapshot that the levels come from. If that is newer than an event and its
  // actor is not in the foreground, the actor has left it again.
  void Release(FrameNumber placed) {
    for (; !held_.empty(); held_.pop_front()) {
      const Actor* actor = replica_.Find(held_.front().actor);
      const bool due =
          actor != nullptr && (actor->level == Level::kForeground || !held_.front().needs_foreground ||
                               placed > held_.front().arrived);
      if (!due && held_.size() <= kMaxHeld) return;
      if (actor != nullptr) Report(std::move(held_.front().event));
    }
  }

  // Releases the actor's events and those ahead of them, as far as their actors have appeared.
  void ReleaseBeforeDestroying(ActorId doomed) {
    auto end = std::ranges::find(held_.rbegin(), held_.rend(), doomed, &Held::actor).base();
    const auto kept = std::remove_if(held_.begin(), end, [&](const Held& held) {
      const bool shown = replica_.Find(held.actor) != nullptr;
      if (shown) Report(held.event);
      return shown || held.actor == doomed;
    });
    held_.erase(kept, end);
  }

 private:
  struct Held {
    ActorId actor;
    FrameNumber arrived;
    bool needs_foreground = false;
    ClientEvent event;
  };

  void Report(ClientEvent event) {
    if (auto* call = std::get_if<on::Called>(&event)) {
      for (Value& argument : call->arguments) replica_.ForgetAbsent(argument);
    }
    events_.push_back(std::move(event));
  }

  const Replica& replica_;
  std::vector<ClientEvent>& events_;
  std::deque<Held> held_;
};

}  // namespace throng
