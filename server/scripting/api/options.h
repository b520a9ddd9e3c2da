// A table of optional arguments, in which a misspelt key is an error.
#pragma once

#include <algorithm>

#include "common/base/text.h"
#include "server/scripting/sandbox/ordered_keys.h"

namespace throng {

class Options {
 public:
  Options(lua_State* lua, int index, std::initializer_list<std::string_view> keys)
      : lua_(lua), index_(index) {
    if (lua_gettop(lua) < index) lua_settop(lua, index);
    if (lua_isnil(lua, index)) return;
    luaL_checktype(lua, index, LUA_TTABLE);
    for (lua_pushnil(lua); lua_next(lua, index) != 0; lua_pop(lua, 1)) {
      if (std::ranges::count(keys, TextAt(lua, -2)) > 0) continue;
      std::string known;
      for (const std::string_view key : keys) known.append(known.empty() ? "" : ", ").append(key);
      Fail(lua, "there is no option " + Quote(PushDescription(lua, -2)) + "; the options are " + known);
    }
  }

  // Pushes the value if there is one.
  bool Push(const char* key) const {
    return !lua_isnil(lua_, index_) && lua_getfield(lua_, index_, key) != LUA_TNIL;
  }

 private:
  lua_State* lua_;
  int index_;
};

}  // namespace throng
