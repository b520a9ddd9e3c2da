throng_library(throng_text_file SOURCES text_file.cpp PUBLIC throng_common)

throng_library(throng_config
  SOURCES ability_reader.cpp attack_reader.cpp document.cpp file_watch.cpp game_folder.cpp game_loader.cpp
          game_settings.cpp key_files.cpp live_settings.cpp map_reader.cpp member_reader.cpp montage_reader.cpp services.cpp
          settings.cpp settings_loader.cpp spelling.cpp table_reader.cpp tag_book.cpp terrain_reader.cpp type_reader.cpp
          value_reader.cpp
  PUBLIC throng_content
  PRIVATE throng_protocol throng_sealing throng_text_file tomlplusplus::tomlplusplus fmt::fmt)
