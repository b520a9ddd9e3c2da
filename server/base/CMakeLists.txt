throng_library(throng_text_file SOURCES file_watch.cpp text_file.cpp PUBLIC throng_common)
throng_library(throng_worker_pool SOURCES worker_pool.cpp PUBLIC Threads::Threads)
