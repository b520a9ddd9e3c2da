// Values as `throng client` reads them. An actor is its id, "self" or null.
#pragma once

#include <string_view>

#include "client/client.h"
#include "tools/report.h"

namespace throng {

// By its id, or "self".
Result<const Actor*> FindActor(const Client& client, std::string_view word);

// A bare self counts as "self".
Result<Json> ParseJson(std::string_view text);

// The type only tells ids from numbers. It is for Store to say whether the value fits.
Result<Value> ValueFromJson(const Json& json, const ValueType& type, const Client& client);

}  // namespace throng
