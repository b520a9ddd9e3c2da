throng_library(throng_common
  SOURCES ability.cpp edit.cpp game.cpp movement.cpp property.cpp rpc.cpp scalar.cpp text.cpp value_type.cpp)
