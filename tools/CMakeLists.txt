# What the commands share with the tests.
throng_library(throng_rig
  SOURCES rate_meter.cpp referee.cpp rig.cpp
  PUBLIC throng_client throng_server throng_simulated_network)

add_executable(throng ability_console.cpp bench.cpp bot.cpp bots.cpp check.cpp console.cpp json_value.cpp main.cpp
                      report.cpp terminal_client.cpp watcher.cpp)
target_compile_definitions(throng PRIVATE THRONG_VERSION="${PROJECT_VERSION}")
target_link_libraries(throng PRIVATE throng_rig throng_config throng_crowd CLI11::CLI11 fmt::fmt
                                     nlohmann_json::nlohmann_json spdlog::spdlog)
