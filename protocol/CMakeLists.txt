throng_schema_library(throng_schemas
  schemas/values.fbs schemas/abilities.fbs schemas/bodies.fbs schemas/terrain.fbs
  schemas/game.fbs schemas/stream.fbs schemas/state.fbs)

throng_library(throng_protocol
  SOURCES background/motion_history.cpp background/motion_odds.cpp background/slice.cpp
          coding/prefix_code.cpp
          messages/ability_messages.cpp messages/body_messages.cpp messages/brief_messages.cpp
          messages/game_packer.cpp messages/game_unpacker.cpp
          messages/geometry_codec.cpp messages/input_codec.cpp messages/roster_codec.cpp messages/unreliable_messages.cpp
          messages/stream_framing.cpp messages/stream_messages.cpp
          snapshots/actor_state.cpp snapshots/encoded_record.cpp snapshots/pose_delta.cpp
          snapshots/prediction_batch.cpp snapshots/snapshot_codec.cpp snapshots/word_changes.cpp
  PUBLIC throng_common
  PRIVATE throng_schemas Throng::Sodium Throng::Zstd)

if(NOT EMSCRIPTEN)
  add_subdirectory(transport/enet)
endif()
add_subdirectory(transport/websocket)
throng_library(throng_simulated_network SOURCES transport/simulated/simulated_network.cpp PUBLIC throng_common)
throng_library(throng_sealing
  SOURCES sealing/handshake.cpp sealing/keys.cpp sealing/sealed_transport.cpp sealing/seals.cpp
  PUBLIC throng_common
  PRIVATE Throng::Sodium)
