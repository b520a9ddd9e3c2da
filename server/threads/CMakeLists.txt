throng_library(throng_threads
  SOURCES shard_thread.cpp tick_thread.cpp
  PUBLIC throng_server throng_crowd throng_recording
  PRIVATE throng_asio spdlog::spdlog)
