// What every function that Lua calls has need of. Lua is built as C++, so its errors unwind the stack.
#pragma once

#include <lauxlib.h>
#include <lua.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <new>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "common/base/result.h"

namespace throng {

// Whether it is of one of the game's files, and not of C++ or of Throng's own Lua.
inline bool IsInScript(const lua_Debug& frame) { return frame.source[0] == '@'; }

// "file:line: " of the innermost running script, or nothing.
inline std::string PlaceOf(lua_State* lua) {
  lua_Debug frame{};
  for (int level = 0; lua_getstack(lua, level, &frame) != 0; ++level) {
    lua_getinfo(lua, "Sl", &frame);
    if (IsInScript(frame))
      return std::string(frame.source + 1) + ":" + std::to_string(frame.currentline) + ": ";
  }
  return {};
}

inline void PushText(lua_State* lua, std::string_view text) {
  lua_pushlstring(lua, text.data(), text.size());
}

// Empty for what is no string.
inline std::string_view TextAt(lua_State* lua, int index) {
  size_t size = 0;
  const char* text = lua_type(lua, index) == LUA_TSTRING ? lua_tolstring(lua, index, &size) : "";
  return {text, size};
}

inline std::string_view CheckText(lua_State* lua, int index) {
  size_t size = 0;
  const char* text = luaL_checklstring(lua, index, &size);
  return {text, size};
}

// These return how many values they pushed.
inline int GiveFlag(lua_State* lua, bool flag) {
  lua_pushboolean(lua, flag ? 1 : 0);
  return 1;
}
inline int GiveNumber(lua_State* lua, double number) {
  lua_pushnumber(lua, number);
  return 1;
}

// Ends the script's call.
[[noreturn]] inline void Fail(lua_State* lua, const std::string& cause) {
  PushText(lua, PlaceOf(lua) + cause);
  lua_error(lua);
  std::abort();
}

template <class T>
T OrFail(lua_State* lua, Result<T> result) {
  if (!result) Fail(lua, result.GetError().message);
  return std::move(*result);
}

// An object's type has its Lua name as kClass. A hash of that name follows the object in its userdata, since
// that is much quicker to check than the metatable.
template <class T>
inline constexpr uint32_t kClassMark = [] {
  uint32_t mark = 0;
  for (const char letter : std::string_view(T::kClass)) mark = mark * 131 + static_cast<uint8_t>(letter);
  return mark;
}();

// Without its metatable.
template <class T>
inline void PushBareObject(lua_State* lua, const T& object, int user_values = 0) {
  static_assert(std::is_trivially_destructible_v<T>, "the sandbox runs no finalisers");
  auto* bytes = static_cast<char*>(lua_newuserdatauv(lua, sizeof(T) + sizeof kClassMark<T>, user_values));
  new (bytes) T(object);
  std::memcpy(bytes + sizeof(T), &kClassMark<T>, sizeof kClassMark<T>);
}

template <class T>
void PushObject(lua_State* lua, const T& object, int user_values = 0) {
  PushBareObject(lua, object, user_values);
  // The metatable is found more quickly by an address than by its name.
  if (lua_rawgetp(lua, LUA_REGISTRYINDEX, &kClassMark<T>) == LUA_TNIL) {
    lua_pop(lua, 1);
    luaL_getmetatable(lua, T::kClass);
    lua_pushvalue(lua, -1);
    lua_rawsetp(lua, LUA_REGISTRYINDEX, &kClassMark<T>);
  }
  lua_setmetatable(lua, -2);
}

template <class T>
inline T* TestObject(lua_State* lua, int index) {
  void* bytes = lua_touserdata(lua, index);
  const bool is_one =
      bytes != nullptr && lua_rawlen(lua, index) == sizeof(T) + sizeof kClassMark<T> &&
      std::memcmp(static_cast<char*>(bytes) + sizeof(T), &kClassMark<T>, sizeof kClassMark<T>) == 0;
  return is_one ? static_cast<T*>(bytes) : nullptr;
}

template <class T>
T& CheckObject(lua_State* lua, int index) {
  if (T* object = TestObject<T>(lua, index)) return *object;
  luaL_typeerror(lua, index, T::kClass);
  std::abort();
}

using Functions = std::initializer_list<std::pair<const char*, lua_CFunction>>;

// Into the table on top of the stack.
inline void SetFunctions(lua_State* lua, Functions functions) {
  for (const auto& [name, function] : functions) {
    lua_pushcfunction(lua, function);
    lua_setfield(lua, -2, name);
  }
}

// An __index function has the methods as its upvalue. Without one, they are all that can be indexed.
inline void DefineClass(lua_State* lua, const char* name, Functions metamethods, Functions methods) {
  luaL_newmetatable(lua, name);
  SetFunctions(lua, metamethods);
  lua_pushstring(lua, name);
  lua_setfield(lua, -2, "__metatable");
  lua_getfield(lua, -1, "__index");
  const lua_CFunction index = lua_tocfunction(lua, -1);
  lua_pop(lua, 1);
  lua_newtable(lua);
  SetFunctions(lua, methods);
  if (index != nullptr) lua_pushcclosure(lua, index, 1);
  lua_setfield(lua, -2, "__index");
  lua_pop(lua, 1);
}

// These two are for a class with an __index function.
inline void PushMethods(lua_State* lua, const char* name) {
  luaL_getmetatable(lua, name);
  lua_getfield(lua, -1, "__index");
  lua_getupvalue(lua, -1, 1);
  lua_replace(lua, -3);
  lua_pop(lua, 1);
}

inline void ExtendClass(lua_State* lua, const char* name, Functions methods) {
  PushMethods(lua, name);
  SetFunctions(lua, methods);
  lua_pop(lua, 1);
}

inline void ExtendThrong(lua_State* lua, Functions functions) {
  lua_getglobal(lua, "Throng");
  SetFunctions(lua, functions);
  lua_pop(lua, 1);
}

// Keeps a value from being collected. The state must outlive it.
class Reference {
 public:
  Reference() = default;

  // Takes the value off the top of the stack.
  explicit Reference(lua_State* lua) : key_(luaL_ref(lua, LUA_REGISTRYINDEX)) {
    lua_rawgeti(lua, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
    main_ = lua_tothread(lua, -1);
    lua_pop(lua, 1);
  }
  Reference(Reference&& other) noexcept : main_(std::exchange(other.main_, nullptr)), key_(other.key_) {}
  Reference& operator=(Reference&& other) noexcept {
    std::swap(main_, other.main_);
    std::swap(key_, other.key_);
    return *this;
  }
  ~Reference() {
    if (main_ != nullptr) luaL_unref(main_, LUA_REGISTRYINDEX, key_);
  }

  explicit operator bool() const { return main_ != nullptr; }
  void Push(lua_State* lua) const { lua_rawgeti(lua, LUA_REGISTRYINDEX, key_); }

 private:
  lua_State* main_ = nullptr;
  int key_ = LUA_NOREF;
};

}  // namespace throng
