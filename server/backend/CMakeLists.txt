throng_library(throng_backend
  SOURCES agones.cpp backend.cpp http_client.cpp
  PUBLIC throng_config Threads::Threads
  PRIVATE throng_json PkgConfig::Curl spdlog::spdlog)
set_source_files_properties(http_client.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
