#include "server/scripting/modules.h"

#include <algorithm>

#include "common/base/text.h"
#include "server/scripting/context.h"

namespace throng {
namespace {

constexpr int kMaxInheritance = 16;

// A copy, so that what one version of the scripts defines is gone with it.
void PushFreshGlobals(lua_State* lua) {
  lua_newtable(lua);
  lua_pushglobaltable(lua);
  for (lua_pushnil(lua); lua_next(lua, -2) != 0;) {
    lua_pushvalue(lua, -2);
    lua_insert(lua, -2);
    lua_rawset(lua, -5);
  }
  lua_pop(lua, 1);
  lua_pushvalue(lua, -1);
  lua_setfield(lua, -2, LUA_GNAME);
}

// If there is a script, it leaves one table below the member.
int LookUp(lua_State* lua, Modules::Script script, const auto& push_name) {
  if (script == nullptr) {
    lua_pushnil(lua);
    return LUA_TNIL;
  }
  script->Push(lua);
  for (int depth = 1;; ++depth) {
    push_name();
    const int type = lua_rawget(lua, -2);
    if (type != LUA_TNIL || depth == kMaxInheritance) return type;
    const int parent = luaL_getmetafield(lua, -2, "__index");
    if (parent != LUA_TTABLE) {
      if (parent != LUA_TNIL) lua_pop(lua, 1);
      return LUA_TNIL;
    }
    lua_replace(lua, -3);
    lua_pop(lua, 1);
  }
}

}  // namespace

Result<Modules> Modules::Compile(Sandbox& sandbox, const ScriptSources& sources) {
  lua_State* lua = sandbox.State();
  PushFreshGlobals(lua);
  const Reference globals(lua);
  Modules modules;
  for (const auto& [path, text] : sources) {
    if (luaL_loadbufferx(lua, text.data(), text.size(), ("@" + path).c_str(), "t") != LUA_OK) {
      const std::string cause(TextAt(lua, -1));
      lua_pop(lua, 1);
      return Error{cause.starts_with(path) || cause.starts_with("...") ? cause : path + ": " + cause};
    }
    globals.Push(lua);
    lua_setupvalue(lua, -2, 1);
    modules.files_[path].chunk = Reference(lua);
  }
  return modules;
}

Result<> Modules::Run(Sandbox& sandbox, const std::string& path) {
  const Result<bool> is_table = RunAny(sandbox, path);
  if (!is_table) return is_table.GetError();
  if (!*is_table) return Error{path + ": the script must end by returning its table of hooks"};
  return {};
}

Result<bool> Modules::RunAny(Sandbox& sandbox, const std::string& path) {
  if (!files_.contains(path)) return Error{path + ": the script is missing"};
  bool is_table = false;
  const Result<> ran = sandbox.Call(
      [&](lua_State* lua) {
        lua_pushcfunction(lua, RequirePath);
        PushText(lua, path);
      },
      [&](lua_State* lua) { is_table = lua_istable(lua, 1); });
  if (!ran) return ran.GetError();
  return is_table;
}

void Modules::IndexTypes(const std::vector<TypeScripts>& types) {
  for (const TypeScripts& type : types) {
    std::vector<Script>& parts = of_parts_.emplace_back(1, ScriptAt(type.own));
    for (const std::string& path : type.components) parts.push_back(ScriptAt(path));
  }
}

int Modules::PushMember(lua_State* lua, Script script, std::string_view name) {
  const int type = LookUp(lua, script, [&] { PushText(lua, name); });
  if (script != nullptr) lua_replace(lua, -2);
  return type;
}

int Modules::FindMember(lua_State* lua, Script script, int name) {
  return LookUp(lua, script, [&] { lua_pushvalue(lua, name); });
}

int Modules::Require(lua_State* lua) {
  const std::string name(CheckText(lua, 1));
  std::string stem = name;
  std::ranges::replace(stem, '.', '/');
  for (const std::string& path : {stem + ".lua", stem + "/init.lua"}) {
    if (!ContextOf(lua).modules.files_.contains(path)) continue;
    lua_settop(lua, 0);
    PushText(lua, path);
    return RequirePath(lua);
  }
  Fail(lua, "the game folder has no module " + Quote(name) +
                "; a name such as \"ai.patrol\" is the file ai/patrol.lua");
}

int Modules::RequirePath(lua_State* lua) {
  const std::string path(TextAt(lua, 1));
  File& file = ContextOf(lua).modules.files_.at(path);
  if (!file.result) {
    if (file.running) Fail(lua, path + " is required again while it is still loading");
    file.running = true;
    const std::unique_ptr<File, void (*)(File*)> however_it_ends(&file,
                                                                 [](File* done) { done->running = false; });
    const Sandbox::MakingConstants constants(Sandbox::Of(lua));
    file.chunk.Push(lua);
    lua_call(lua, 0, 1);
    if (lua_isnil(lua, -1)) lua_pushboolean(lua, 1);
    file.result = Reference(lua);
  }
  file.result.Push(lua);
  return 1;
}

}  // namespace throng
