throng_library(throng_text_file SOURCES file_watch.cpp text_file.cpp PUBLIC throng_common)
