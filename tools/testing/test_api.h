// The part of a test's API that is in C++. library.lua has the rest.
#pragma once

#include "common/base/embedded_file.h"
#include "server/scripting/context.h"
#include "tools/testing/test_run.h"

namespace throng {

// Made by the build.
std::span<const EmbeddedFile> TestLibrary();

class TestApi {
 public:
  // Before the scripts load.
  static void Open(lua_State* lua, TestRun& run);
  static void PushTest(lua_State* lua, size_t index);

  static TestPlayer& CheckPlayer(lua_State* lua);

 private:
  static TestRun& RunOf(lua_State* lua);
  static int Declare(lua_State* lua);
  static int Connect(lua_State* lua);
  static int SendMessage(lua_State* lua);
  static int TakeRequests(lua_State* lua);
  static int Reply(lua_State* lua);
};

struct ScriptTestPlayer {
  static constexpr const char* kClass = "Player";
  size_t index = 0;
};

// These two are in player_api.cpp.
void DefinePlayerClass(lua_State* lua);
Link CheckLink(lua_State* lua, int index);

}  // namespace throng
