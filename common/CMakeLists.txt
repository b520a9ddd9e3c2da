throng_library(throng_common SOURCES ability.cpp game.cpp movement.cpp property.cpp text.cpp)
