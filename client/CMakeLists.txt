add_library(throng_client SHARED
  ability_client.cpp ability_montages.cpp animator.cpp background_receiver.cpp client.cpp client_host.cpp
  interpolator.cpp montage_follower.cpp montage_narrator.cpp predicted_component.cpp predicted_pawn.cpp replica.cpp
  request_sender.cpp session.cpp snapshot_receiver.cpp state_receiver.cpp)
set_target_properties(throng_client PROPERTIES
  OUTPUT_NAME throng VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_compile_definitions(throng_client PRIVATE THRONG_BUILDING_LIBRARY)
target_link_libraries(throng_client PUBLIC throng_common PRIVATE throng_protocol throng_enet throng_sealing Boost::headers)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  # Hidden visibility alone still exports the standard library's template instances.
  target_link_options(throng_client PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endif()
