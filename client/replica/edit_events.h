// Says what an edit changes in a streamed property, as the event that the game gets.
#pragma once

#include <optional>
#include <vector>

#include "client/events.h"
#include "common/values/edit.h"
#include "common/values/property.h"

namespace throng {

// For an edit that is about to be applied to these elements. Nothing if it changes nothing.
std::optional<ClientEvent> EventOfEdit(ActorId actor, PropertyId id, const PropertyDefinition& property,
                                       const std::vector<Packed>& elements, const Edit& edit);

}  // namespace throng
