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

  // Of a file that has been Run.
  void PushScript(lua_State* lua, const std::string& path) const { files_.at(path).result.Push(lua); }

  // Pushes the script's member of that name, or one that it inherits from an __index table, or nil. It runs
  // no Lua, and returns the type. There is no script at an empty path.
  int PushMember(lua_State* lua, const std::string& path, std::string_view name) const;
  // The same for the name at a positive index, except that it leaves other values below the member.
  int FindMember(lua_State* lua, const std::string& path, int name) const;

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
};

}  // namespace throng
