throng_library(throng_common
  SOURCES abilities/ability_component.cpp abilities/definition_checks.cpp abilities/validation.cpp
          base/text.cpp
          collision/box_tree.cpp collision/casts.cpp collision/colliders.cpp collision/footing.cpp
          collision/geometry.cpp collision/geometry_index.cpp collision/surroundings.cpp collision/terrain.cpp
          collision/walls.cpp
          combat/attack.cpp combat/projectile.cpp
          game/game_definition.cpp game/shape.cpp
          montages/definition_checks.cpp montages/playback.cpp
          movement/body.cpp movement/character.cpp movement/character_escape.cpp movement/geometry.cpp
          movement/movement.cpp movement/movement_change.cpp
          movement/movement_effects.cpp
          values/edit.cpp values/map.cpp values/property.cpp values/quantiser.cpp values/rpc.cpp
          values/scalar.cpp values/value_type.cpp
  PUBLIC Throng::Boost)

if(THRONG_BUILD_SERVER)
  target_sources(throng_common PRIVATE base/parse_number.cpp)
  throng_library(throng_json SOURCES values/json.cpp PUBLIC throng_common nlohmann_json::nlohmann_json)
endif()
