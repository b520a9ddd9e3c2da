throng_library(throng_content SOURCES content.cpp PUBLIC throng_common)
