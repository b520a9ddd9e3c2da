throng_library(throng_frame SOURCES grid.cpp PUBLIC throng_common)
