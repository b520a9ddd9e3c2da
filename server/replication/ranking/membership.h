// The members of one level of one view, in the order in which they joined. Those who were there on an earlier
// frame are thus the first so many, and a snapshot needs to know nothing more of each.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "common/base/inline_vector.h"
#include "common/base/prefetch.h"
#include "common/base/time.h"
#include "protocol/snapshots/snapshot_codec.h"

namespace throng {

struct MemberChange {
  std::vector<uint16_t> left;  // their places, ascending
  std::vector<Slot> joined;
};

class Membership {
 public:
  // What has become of the members of an earlier frame.
  struct Fate {
    size_t stayed = 0;
    std::span<const Departure> departures;
  };

  // The members are kept in the view, with room for as many as the level usually has.
  using Room = boost::container::small_vector_base<Slot>;
  explicit Membership(Room& members) : members_(members) {}

  std::span<const Slot> Members() const { return {members_.data(), members_.size()}; }
  bool Contains(Slot slot) const { return std::ranges::count(Members(), slot) > 0; }

  // Takes effect on `now`, and forgets the frames before `oldest_needed`.
  void Change(const MemberChange& change, FrameNumber now, FrameNumber oldest_needed,
              std::vector<Departure>& scratch);

  void PrefetchPast() const {
    PrefetchItems(past_);
    PrefetchItems(departures_);
  }

  Fate FateOf(FrameNumber frame) const {
    for (const Version& version : past_) {
      if (version.ended > frame)
        return {version.stayed, std::span(departures_).subspan(version.first_departure, version.departures)};
    }
    return {members_.size()};
  }

 private:
  struct Version {
    FrameNumber ended;
    uint32_t first_departure = 0;
    uint16_t departures = 0;
    uint16_t stayed = 0;
  };

  void Update(Version& version, std::span<const uint16_t> left, std::vector<Departure>& out) const;

  Room& members_;
  std::vector<Version> past_;  // oldest first
  std::vector<Departure> departures_;
};

}  // namespace throng
