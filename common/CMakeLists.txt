throng_library(throng_common
  SOURCES abilities/component.cpp abilities/soundness.cpp abilities/validation.cpp edit.cpp game.cpp geometry.cpp
          movement.cpp property.cpp rpc.cpp scalar.cpp text.cpp value_type.cpp)
