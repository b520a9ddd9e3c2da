throng_schema_library(throng_recording_schema recording.fbs)
throng_library(throng_recording
  SOURCES recorder.cpp recording_decoder.cpp recording_encoder.cpp records.cpp replay.cpp state_hash.cpp
  PUBLIC throng_server throng_config
  PRIVATE throng_crowd throng_json throng_recording_schema Throng::Sodium spdlog::spdlog)
