throng_library(throng_admission
  SOURCES admission.cpp seats.cpp token.cpp token_checker.cpp
  PUBLIC throng_frame throng_protocol throng_sealing
  PRIVATE Throng::Sodium throng_json)
throng_library(throng_key_ring SOURCES certificate.cpp key_files.cpp key_ring.cpp PUBLIC throng_admission throng_beast throng_config)
