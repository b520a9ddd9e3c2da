throng_library(throng_gameplay
  SOURCES abilities.cpp ability_components.cpp held_abilities.cpp lifecycle.cpp players.cpp queries.cpp
          script_scheduler.cpp simulation.cpp tuner.cpp
          combat/attacks.cpp combat/history.cpp combat/montages.cpp combat/projectiles.cpp combat/rays.cpp
          level/maps.cpp level/platforms.cpp level/spawn_points.cpp level/triggers.cpp
          movement/bodies.cpp movement/input_buffer.cpp movement/owner_pose_track.cpp movement/path_followers.cpp
          movement/body_steps.cpp movement/body_tunings.cpp movement/solid_bodies.cpp
          requests/calls.cpp requests/owner_writes.cpp requests/request_queue.cpp
  PUBLIC throng_content throng_navigation throng_worker_pool throng_world)
