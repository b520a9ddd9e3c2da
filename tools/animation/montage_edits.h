// Makes a montage's table in a file's text say what the editor's page asks for, by the fewest changes.
#pragma once

#include "common/values/json.h"
#include "server/config/toml/document.h"

namespace throng {

// By any spelling of its key, or null.
const Node* ChildOf(const Node& table, std::string_view key);

// A montage's Length, Sections and Actions as they are written. Each of those has `origin`, its place in its
// list.
Json WrittenTimeline(const Node& montage);

// The wanted timeline has the same form. A section or an action with no origin is new, and the others keep
// their order. The bytes are the file's own, and the result has their encoding and line ends.
Result<std::string> ApplyTimeline(const std::string& bytes, const Node& montage, const Json& wanted);

}  // namespace throng
