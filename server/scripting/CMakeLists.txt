throng_library(throng_scripting
  SOURCES ability_scripts.cpp invoker.cpp modules.cpp player_scripts.cpp script_host.cpp
          api/ability_api.cpp api/actor_api.cpp api/audience_api.cpp api/client_api.cpp api/level_api.cpp
          api/montage_api.cpp api/movement_api.cpp api/path_api.cpp
          api/request_options.cpp api/backend_requests.cpp api/spawn_options.cpp api/timers.cpp
          api/world_api.cpp
          sandbox/call_timer.cpp sandbox/ordered_keys.cpp sandbox/pattern_cost.cpp sandbox/safe_library.cpp
          sandbox/profile.cpp sandbox/sandbox.cpp
          values/metatables.cpp values/json_shapes.cpp values/map_view.cpp values/objects.cpp values/property_place.cpp
          values/property_view.cpp values/table_views.cpp values/targets.cpp values/values.cpp values/vector.cpp
  PUBLIC throng_gameplay
  PRIVATE throng_json PkgConfig::Lua)

# One hook makes dozens of calls into Lua's library, and this saves a jump on each.
target_compile_options(throng_scripting PRIVATE -fno-plt)
