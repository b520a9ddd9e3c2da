throng_library(throng_gameplay
  SOURCES abilities.cpp ability_components.cpp held_abilities.cpp lifecycle.cpp maps.cpp players.cpp queries.cpp
          script_scheduler.cpp simulation.cpp
          combat/melee.cpp combat/montages.cpp
          movement/bodies.cpp movement/owner_pose_track.cpp movement/input_buffer.cpp
          requests/calls.cpp requests/owner_writes.cpp requests/request_queue.cpp
  PUBLIC throng_content throng_world Boost::headers)
