// Compares a client's replica with the world, once both are at rest.
#pragma once

#include <string>

#include "client/client.h"
#include "protocol/snapshots/actor_state.h"
#include "server/world/world.h"

namespace throng {

inline void ForgetDestroyed(const World& world, Value& value) {
  if (auto* other = std::get_if<ActorId>(&value); other != nullptr && !world.Contains(*other)) *other = {};
  if (auto* list = std::get_if<List>(&value)) {
    for (Value& element : *list) ForgetDestroyed(world, element);
  } else if (auto* record = std::get_if<Record>(&value)) {
    for (NamedValue& field : *record) ForgetDestroyed(world, field.value);
  }
}

// The first way in which a ready client's replica differs from the world, or nothing.
inline std::string FindDifference(const World& world, const Client& client) {
  const auto [background, midground, foreground] = client.ActorCounts();
  if (background + midground + foreground != world.ActorCount()) return "the number of actors differs";

  for (const ActorId id : world.Actors()) {
    const Actor* actor = client.Find(id);
    const auto where = [&] {
      return " of slot " + std::to_string(id.slot) + ", which is " +
             std::string(actor != nullptr ? NameOf(actor->level) : "absent");
    };
    if (actor == nullptr) return "the actor" + where();
    if (client.ParentOf(id) != world.ParentOf(id)) return "the parent" + where();
    const ActorType& type = world.TypeOf(id);
    const PosePrecision& precision = type.precision[actor->pose_level];
    const Pose expected = Dequantise(Quantise(world.PoseOf(id), precision), precision);
    if (actor->pose_level < actor->level || actor->pose != expected) return "the pose" + where();

    for (size_t i = 0; i < type.properties.size(); ++i) {
      const PropertyDefinition& property = type.properties[i];
      std::optional<Value> visible;
      if (property.visible_to == VisibleTo::kAudience) continue;
      if (property.level <= actor->level && (property.visible_to != VisibleTo::kOwner || actor->owned))
        ForgetDestroyed(world, visible.emplace(world.Read(id, static_cast<PropertyId>(i))));
      if (client.Read(id, static_cast<PropertyId>(i)) != visible) return property.name + where();
    }
  }
  return "";
}

}  // namespace throng
