throng_library(throng_common
  SOURCES abilities/component.cpp abilities/soundness.cpp abilities/validation.cpp attack.cpp body.cpp edit.cpp game.cpp
          geometry.cpp montages/playback.cpp montages/soundness.cpp movement.cpp property.cpp quantiser.cpp rpc.cpp
          scalar.cpp terrain.cpp text.cpp value_type.cpp)

if(THRONG_BUILD_SERVER)
  throng_library(throng_json SOURCES json.cpp PUBLIC throng_common nlohmann_json::nlohmann_json)
endif()
