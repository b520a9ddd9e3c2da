// One version of a game's scripts: their globals, and what each file returned. A reload makes a new one.
#pragma once

#include <map>
#include <string>

#include "server/content/content.h"
#include "server/scripting/sandbox/sandbox.h"

namespace throng {

class Modules {
 public:
  // Compiles every file and runs none.
  static Result<Modules> Compile(Sandbox& sandbox, const ScriptSources& sources);

  // Runs a file that a type names, unless it has run. It must return a table.
  Result<> Run(Sandbox& sandbox, const std::string& path);

  // Likewise, but it may return anything. The result is whether that is a table.
  Result<bool> RunAny(Sandbox& sandbox, const std::string& path);

  // What a file returns once it has run. It is null for an empty path, and for a part that has no script.
  using Script = const Reference*;
  Script ScriptAt(const std::string& path) const { return path.empty() ? nullptr : &files_.at(path).result; }
  Script ScriptOf(TypeId type, size_t part) const {
    return of_parts_.empty() ? nullptr : of_parts_[IndexOf(type)][part];
  }
  // Once the types' files have run.
  void IndexTypes(const std::vector<TypeScripts>& types);

  // Pushes the script's member of that name, or one that it inherits from an __index table, or nil. It runs
  // no Lua, and returns the type.
  static int PushMember(lua_State* lua, Script script, std::string_view name);
  int PushMember(lua_State* lua, const std::string& path, std::string_view name) const {
    return PushMember(lua, ScriptAt(path), name);
  }
  // The same for the name at a positive index, except that it leaves other values below the member.
  static int FindMember(lua_State* lua, Script script, int name);

  // The `require` of scripts.
  static int Require(lua_State* lua);

 private:
  struct File {
    Reference chunk;
    Reference result;
    bool running = false;
  };

  static int RequirePath(lua_State* lua);

  std::map<std::string, File> files_;
  std::vector<std::vector<Script>> of_parts_;  // by type
};

}  // namespace throng
