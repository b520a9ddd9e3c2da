set(generated ${PROJECT_BINARY_DIR}/generated)
set(schemas values abilities bodies game stream state)
list(TRANSFORM schemas APPEND _generated.h OUTPUT_VARIABLE schema_headers)
list(TRANSFORM schema_headers PREPEND ${generated}/)
list(TRANSFORM schemas APPEND .fbs)
add_custom_command(
  OUTPUT ${schema_headers}
  COMMAND ${FLATC} --cpp --scoped-enums -o ${generated} ${schemas}
  DEPENDS ${schemas}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  VERBATIM)
add_custom_target(throng_schema_headers DEPENDS ${schema_headers})

add_library(throng_schemas INTERFACE)
target_include_directories(throng_schemas SYSTEM INTERFACE ${generated} ${FLATBUFFERS_INCLUDE_DIR})
add_dependencies(throng_schemas throng_schema_headers)

throng_library(throng_protocol
  SOURCES ability_messages.cpp actor_state.cpp body_messages.cpp game_packer.cpp game_unpacker.cpp pose_delta.cpp
          prefix_code.cpp roster_codec.cpp slice.cpp snapshot_codec.cpp state_messages.cpp stream_messages.cpp
  PUBLIC throng_common
  PRIVATE throng_schemas)

throng_library(throng_enet SOURCES enet_datagram.cpp enet_transport.cpp PUBLIC throng_common PkgConfig::ENet)
throng_library(throng_simulated_network SOURCES simulated_network.cpp PUBLIC throng_common)
throng_library(throng_sealing
  SOURCES sealing/handshake.cpp sealing/keys.cpp sealing/sealed_transport.cpp sealing/seals.cpp
  PUBLIC throng_common
  PRIVATE PkgConfig::Sodium)
