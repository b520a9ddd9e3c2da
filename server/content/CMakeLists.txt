throng_library(throng_content SOURCES collider_path.cpp content.cpp PUBLIC throng_common)
