throng_schema_library(throng_schemas values.fbs abilities.fbs bodies.fbs game.fbs stream.fbs state.fbs)

throng_library(throng_protocol
  SOURCES ability_messages.cpp actor_state.cpp body_messages.cpp gait.cpp game_packer.cpp game_unpacker.cpp pose_delta.cpp
          prediction_batch.cpp prefix_code.cpp ready_record.cpp roster_codec.cpp slice.cpp snapshot_codec.cpp state_messages.cpp stream_messages.cpp
          stream_framing.cpp
  PUBLIC throng_common
  PRIVATE throng_schemas)

throng_library(throng_enet
  SOURCES enet_datagram.cpp enet_outbox.cpp enet_resends.cpp enet_transport.cpp
  PUBLIC throng_common PkgConfig::ENet)
throng_library(throng_simulated_network SOURCES simulated_network.cpp PUBLIC throng_common)
throng_library(throng_sealing
  SOURCES sealing/handshake.cpp sealing/keys.cpp sealing/sealed_transport.cpp sealing/seals.cpp
  PUBLIC throng_common
  PRIVATE PkgConfig::Sodium)
