// What an ability is aimed at.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "common/base/ids.h"
#include "common/movement/pose.h"

namespace throng {

struct TargetHandle {
  std::vector<ActorId> actors;
  std::vector<Vec3> locations;
  std::vector<Vec3> directions;  // each a metre long

  static TargetHandle OfActor(ActorId actor) { return {.actors = {actor}}; }
  static TargetHandle OfLocation(Vec3 location) { return {.locations = {location}}; }
  static TargetHandle OfDirection(Vec3 direction) { return {.directions = {direction}}; }

  size_t LongestList() const { return std::max({actors.size(), locations.size(), directions.size()}); }
  bool IsValid() const { return LongestList() > 0; }
  ActorId GetActor(size_t index = 0) const { return index < actors.size() ? actors[index] : ActorId{}; }
  std::optional<Vec3> GetLocation(size_t index = 0) const { return At(locations, index); }
  std::optional<Vec3> GetDirection(size_t index = 0) const { return At(directions, index); }
  bool operator==(const TargetHandle&) const = default;

 private:
  static std::optional<Vec3> At(const std::vector<Vec3>& all, size_t index) {
    return index < all.size() ? std::optional(all[index]) : std::nullopt;
  }
};

}  // namespace throng
