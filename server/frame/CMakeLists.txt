throng_library(throng_frame SOURCES array_elements.cpp frame.cpp grid.cpp PUBLIC throng_common)
