throng_library(throng_net
  SOURCES join_queue.cpp shard.cpp
  PUBLIC throng_admission throng_replication
  PRIVATE spdlog::spdlog)
