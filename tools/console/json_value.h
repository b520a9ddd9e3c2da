// Values as `throng client` reads and prints them. An actor is its id, "self" or null.
#pragma once

#include <string_view>

#include "client/client.h"
#include "tools/report.h"

namespace throng {

// By its id, or "self".
Result<const Actor*> FindActor(const Client& client, std::string_view word);

inline void PrintActorEvent(const char* name, ActorId actor, const Json& fields) {
  Json line{{"event", name}, {"actor", actor.Packed()}};
  line.update(fields);
  PrintJson(line);
}

// A bare self counts as "self".
Result<Json> ParseJson(std::string_view text);

// The type only tells ids from numbers. It is for Store to say whether the value fits.
Result<Value> ValueFromJson(const Json& json, const ValueType& type, const Client& client);

}  // namespace throng
