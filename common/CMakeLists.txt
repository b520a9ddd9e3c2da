throng_library(throng_common
  SOURCES abilities/ability_component.cpp abilities/definition_checks.cpp abilities/validation.cpp
          base/text.cpp
          collision/terrain.cpp
          combat/attack.cpp
          game/game_definition.cpp
          montages/definition_checks.cpp montages/playback.cpp
          movement/body.cpp movement/geometry.cpp movement/movement.cpp movement/movement_change.cpp
          movement/movement_effects.cpp
          values/edit.cpp values/map.cpp values/property.cpp values/quantiser.cpp values/rpc.cpp
          values/scalar.cpp values/value_type.cpp
  PRIVATE Boost::headers)

if(THRONG_BUILD_SERVER)
  throng_library(throng_json SOURCES values/json.cpp PUBLIC throng_common nlohmann_json::nlohmann_json)
endif()
