throng_library(throng_http
  SOURCES guard.cpp http_port.cpp page.cpp
  PUBLIC throng_json
  PRIVATE throng_config PkgConfig::Curl Throng::Sodium)
set_source_files_properties(http_port.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

throng_library(throng_admin
  SOURCES actor_json.cpp admin.cpp inspector.cpp inspector_level.cpp metrics.cpp routes.cpp status_json.cpp
          view_json.cpp world_routes.cpp
  PUBLIC throng_http throng_threads
  PRIVATE PkgConfig::Prometheus spdlog::spdlog)
target_compile_definitions(throng_admin PRIVATE THRONG_VERSION="${PROJECT_VERSION}")
throng_embed(throng_admin InspectorFiles inspector
  index.html style.css elements.js connection.js charts.js map.js gestures.js clients.js actions.js panels.js page.js)
