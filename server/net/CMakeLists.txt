throng_library(throng_net
  SOURCES connections.cpp edge_duties.cpp join_queue.cpp message_handler.cpp shard.cpp
  PUBLIC throng_admission throng_replication
  PRIVATE spdlog::spdlog)
