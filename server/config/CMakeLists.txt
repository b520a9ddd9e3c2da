throng_library(throng_meshes
  SOURCES meshes/gltf_accessor.cpp meshes/gltf_file.cpp meshes/gltf_mesh.cpp meshes/height_image.cpp
          meshes/mesh_builder.cpp meshes/obj_mesh.cpp
  PUBLIC throng_common
  PRIVATE throng_text_file PkgConfig::Stb PkgConfig::TinyGLTF PkgConfig::TinyObj glm::glm
          nlohmann_json::nlohmann_json)
target_compile_definitions(throng_meshes PRIVATE TINYOBJLOADER_USE_DOUBLE)

throng_library(throng_config
  SOURCES game_files/ability_reader.cpp game_files/attack_reader.cpp game_files/game_folder.cpp
          game_files/game_loader.cpp game_files/geometry_files.cpp game_files/map_reader.cpp game_files/member_reader.cpp
          game_files/live_game.cpp game_files/montage_reader.cpp game_files/movement_reader.cpp game_files/tag_registry.cpp
          game_files/terrain_reader.cpp game_files/trait_reader.cpp game_files/type_reader.cpp game_files/value_reader.cpp
          settings/cluster_settings.cpp settings/game_settings.cpp settings/live_settings.cpp settings/services.cpp settings/settings.cpp
          settings/settings_loader.cpp
          toml/document.cpp toml/document_editor.cpp toml/spelling.cpp toml/table_reader.cpp
  PUBLIC throng_content throng_text_file
  PRIVATE throng_meshes throng_protocol throng_websocket_access tomlplusplus::tomlplusplus fmt::fmt)
