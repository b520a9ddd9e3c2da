throng_library(throng_world SOURCES world.cpp PUBLIC throng_frame)
