// Reads the keys that say what a property, a field, an argument or a setting may hold.
#pragma once

#include <optional>

#include "common/values/value_type.h"
#include "server/config/toml/table_reader.h"

namespace throng {

// Its caller reads the table's other keys first, since this rejects those left over. Nothing if it has
// reported a problem.
std::optional<ValueType> ReadValueType(TableReader& table, std::string name, int depth = 0);

}  // namespace throng
