// Shares the time in scripts among their functions. The running one is known at each call from the server,
// and is looked up every few hundred instructions, so the times of the functions that those call are samples.
#pragma once

#include <boost/container_hash/hash.hpp>

#include <unordered_map>

#include "server/content/content.h"
#include "server/scripting/binding.h"
#include "server/scripting/script_report.h"

namespace throng {

class Profile {
 public:
  using Time = std::chrono::nanoseconds;

  // For a new version of the scripts.
  void Restart(ScriptSources sources);

  // For a thread that is about to start or go on. Returns what to give Leave.
  FunctionTime* Enter(lua_State* thread, Time now);
  void Leave(FunctionTime* caller, Time now);
  void Sample(lua_State* thread, Time now);

  // The dearest first.
  std::vector<FunctionTime> List() const;

 private:
  using Place = std::pair<const char*, int>;  // Lua's own copy of the file's name, and a line

  FunctionTime* FindFirst(lua_State* thread);
  FunctionTime* Find(const lua_Debug& frame);
  void Charge(Time now);

  ScriptSources sources_;
  std::unordered_map<Place, FunctionTime, boost::hash<Place>> functions_;
  FunctionTime* running_ = nullptr;
  Time charged_{};
  uint64_t last_serial_ = 0;
  FunctionTime* last_found_ = nullptr;
};

}  // namespace throng
