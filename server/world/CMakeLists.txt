throng_library(throng_world
  SOURCES audiences.cpp locator.cpp move_smoother.cpp property_store.cpp world.cpp
  PUBLIC throng_frame)
