throng_library(throng_client
  SOURCES ability_client.cpp ability_montages.cpp animator.cpp background_receiver.cpp client.cpp client_host.cpp
          interpolator.cpp montage_follower.cpp montage_narrator.cpp predicted_component.cpp predicted_pawn.cpp replica.cpp
          request_sender.cpp session.cpp snapshot_receiver.cpp state_receiver.cpp
  PUBLIC throng_common
  PRIVATE throng_protocol throng_enet throng_sealing Boost::headers)

# What a game links: that, behind the C API.
add_library(libthrong SHARED
  api/abilities.cpp api/actors.cpp api/connection.cpp api/conversions.cpp api/description.cpp api/event_queue.cpp api/requests.cpp)
add_library(Throng::Client ALIAS libthrong)
set_target_properties(libthrong PROPERTIES
  OUTPUT_NAME throng EXPORT_NAME Client VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} CXX_VISIBILITY_PRESET default)
target_compile_definitions(libthrong PRIVATE THRONG_VERSION="${PROJECT_VERSION}")
target_include_directories(libthrong PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(libthrong PRIVATE throng_client)
# It exports the C API and nothing else.
target_link_options(libthrong PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)
