// Reads what an actor type and a component have in common: properties, RPCs and a script.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "server/config/toml/table_reader.h"
#include "server/content/content.h"

namespace throng {

// The Lua files that a TOML file can name.
struct ScriptFiles {
  const std::filesystem::path& folder;
  const ScriptSources& sources;

  // The path in the game folder of the table's Script, or nothing.
  std::string Read(TableReader& table) const;
};

struct Members {
  std::vector<PropertyDefinition> properties;
  std::vector<RpcDefinition> rpcs;
  std::string script;

  // However it is spelt.
  bool Has(std::string_view name) const;
};

Members ReadMembers(TableReader& table, const ScriptFiles& scripts);

// As files write them, in the order of Level.
std::vector<std::string> LevelNames();

}  // namespace throng
