throng_library(throng_cluster
  SOURCES wire/codec.cpp wire/piece_log.cpp wire/pose_coder.cpp
          world/name_claim.cpp world/private_router.cpp world/remote_clients.cpp world/resume_store.cpp
          world/state_differ.cpp world/world_link.cpp
          edge/edge_link.cpp edge/edge_server.cpp edge/edge_session.cpp edge/frame_mirror.cpp
  PUBLIC throng_server
  PRIVATE throng_json Throng::Sodium spdlog::spdlog)
target_compile_definitions(throng_cluster PRIVATE THRONG_VERSION="${PROJECT_VERSION}")
throng_library(throng_nats SOURCES nats_broker.cpp PUBLIC throng_config PRIVATE throng_key_ring PkgConfig::Nats spdlog::spdlog)
