throng_library(throng_content SOURCES content.cpp PUBLIC throng_common)

throng_library(throng_gameplay
  SOURCES abilities.cpp ability_components.cpp bodies.cpp calls.cpp claim_track.cpp input_buffer.cpp lifecycle.cpp
          maps.cpp melee.cpp montages.cpp owner_writes.cpp queries.cpp request_queue.cpp share_out.cpp simulation.cpp
  PUBLIC throng_content throng_world Boost::headers)
