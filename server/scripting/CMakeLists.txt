throng_library(throng_scripting
  SOURCES ability_api.cpp ability_scripts.cpp actor_api.cpp client_api.cpp invoker.cpp json_shapes.cpp modules.cpp
          montage_api.cpp movement_api.cpp objects.cpp ordered_keys.cpp pattern_cost.cpp property_place.cpp
          property_view.cpp request_options.cpp requests.cpp safe_library.cpp sandbox.cpp script_host.cpp targets.cpp
          timers.cpp values.cpp vector.cpp views.cpp world_api.cpp
  PUBLIC throng_gameplay
  PRIVATE throng_json PkgConfig::Lua)
