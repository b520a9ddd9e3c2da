throng_library(throng_threads
  SOURCES running_edge.cpp running_server.cpp shard_thread.cpp tick_thread.cpp
  PUBLIC throng_cluster throng_nats throng_crowd throng_recording
  PRIVATE throng_asio spdlog::spdlog)
