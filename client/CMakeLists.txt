throng_library(throng_client
  SOURCES client.cpp client_host.cpp
          abilities/ability_client.cpp abilities/ability_holds.cpp abilities/ability_montages.cpp
          animation/animator.cpp animation/montage_events.cpp animation/montage_follower.cpp
          connection/geometry_store.cpp connection/reconnector.cpp connection/request_sender.cpp
          connection/session.cpp connection/session_messages.cpp connection/session_poses.cpp
          interpolation/interpolator.cpp
          prediction/predicted_component.cpp prediction/predicted_pawn.cpp prediction/predicted_projectiles.cpp
          replica/background_receiver.cpp replica/edit_events.cpp replica/replica.cpp replica/roster.cpp
          replica/snapshot_receiver.cpp replica/state_receiver.cpp
  PUBLIC throng_common
  PRIVATE throng_protocol throng_sealing)

# What a game links: that, behind the C API.
set(api_sources
  api/abilities.cpp api/actors.cpp api/connection.cpp api/conversions.cpp api/description.cpp
  api/event_queue.cpp api/geometry.cpp api/requests.cpp)
if(EMSCRIPTEN)
  add_executable(libthrong ${api_sources})
  include(bindings/web/module.cmake)
else()
  target_sources(throng_client PRIVATE udp_host.cpp)
  target_link_libraries(throng_client PRIVATE throng_enet)
  add_library(libthrong SHARED ${api_sources})
  add_library(Throng::Client ALIAS libthrong)
  # The soname changes only if a program built for an earlier release could no longer run.
  set_target_properties(libthrong PROPERTIES VERSION 1.${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR} SOVERSION 1)
endif()
set_target_properties(libthrong PROPERTIES OUTPUT_NAME throng EXPORT_NAME Client)
target_compile_definitions(libthrong PRIVATE THRONG_EXPORTS THRONG_VERSION="${PROJECT_VERSION}")
target_include_directories(libthrong PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(libthrong PRIVATE throng_client)

# It exports the C API. On Linux the standard library's templates would come with it, and could clash with an engine's.
if(UNIX AND NOT APPLE AND NOT EMSCRIPTEN)
  target_link_options(libthrong PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)
elseif(MINGW)
  # Engines look for throng.dll, and players do not have MinGW's runtime.
  set_target_properties(libthrong PROPERTIES PREFIX "")
  target_link_options(libthrong PRIVATE -static)
endif()
