throng_library(throng_frame SOURCES array_elements.cpp grid.cpp PUBLIC throng_common)
