throng_library(throng_admin
  SOURCES actor_json.cpp admin.cpp guard.cpp http_port.cpp inspector.cpp inspector_level.cpp metrics.cpp
          routes.cpp view_json.cpp world_routes.cpp
  PUBLIC throng_threads throng_json
  PRIVATE PkgConfig::Curl PkgConfig::Prometheus Throng::Sodium spdlog::spdlog)
target_compile_definitions(throng_admin PRIVATE THRONG_VERSION="${PROJECT_VERSION}")
throng_embed(throng_admin InspectorFiles inspector index.html style.css charts.js map.js page.js)
set_source_files_properties(http_port.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
