throng_library(throng_text_file SOURCES text_file.cpp PUBLIC throng_common)

throng_library(throng_config
  SOURCES document.cpp file_watch.cpp game_loader.cpp live_settings.cpp settings.cpp settings_loader.cpp
          spelling.cpp table_reader.cpp type_reader.cpp
  PUBLIC throng_common
  PRIVATE throng_text_file tomlplusplus::tomlplusplus)
