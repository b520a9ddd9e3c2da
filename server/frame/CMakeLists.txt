throng_library(throng_frame SOURCES elements.cpp grid.cpp PUBLIC throng_common)
