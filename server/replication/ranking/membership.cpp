#include "server/replication/ranking/membership.h"

namespace throng {

void Membership::Change(const MemberChange& change, FrameNumber now, FrameNumber oldest_needed,
                        std::vector<Departure>& scratch) {
  if (change.left.empty() && change.joined.empty()) return;
  past_.erase(past_.begin(), std::find_if(past_.begin(), past_.end(), [&](const Version& version) {
                return version.ended > oldest_needed;
              }));
  past_.push_back({.ended = now, .stayed = static_cast<uint16_t>(members_.size())});
  scratch.clear();
  for (Version& version : past_) Update(version, change.left, scratch);
  departures_.assign(scratch.begin(), scratch.end());

  Slot* const slots = members_.data();
  Slot* end = slots + (change.left.empty() ? members_.size() : change.left.front());
  for (size_t i = 0; i < change.left.size(); ++i)
    end = std::copy(slots + change.left[i] + 1,
                    slots + (i + 1 < change.left.size() ? change.left[i + 1] : members_.size()), end);
  members_.resize(end - slots);
  members_.insert(members_.end(), change.joined.begin(), change.joined.end());
}

// Merges those of its members that leave now into its departures, which move up by the places that are freed.
void Membership::Update(Version& version, std::span<const uint16_t> left, std::vector<Departure>& out) const {
  std::span<const Departure> earlier =
      std::span(departures_).subspan(version.first_departure, version.departures);
  version.first_departure = static_cast<uint32_t>(out.size());
  uint16_t freed = 0;
  const auto add = [&](Departure departure) {
    departure.place -= freed;
    if (out.size() > version.first_departure && out.back().place == departure.place) {
      out.back().count += departure.count;
    } else {
      out.push_back(departure);
    }
  };
  for (; freed < left.size() && left[freed] < version.stayed; ++freed) {
    for (; !earlier.empty() && earlier.front().place <= left[freed]; earlier = earlier.subspan(1))
      add(earlier.front());
    add({left[freed], 1});
  }
  std::ranges::for_each(earlier, add);
  version.departures = static_cast<uint16_t>(out.size() - version.first_departure);
  version.stayed -= freed;
}

}  // namespace throng
