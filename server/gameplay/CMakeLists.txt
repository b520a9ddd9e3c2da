throng_library(throng_content SOURCES content.cpp PUBLIC throng_common)

throng_library(throng_gameplay
  SOURCES abilities.cpp ability_components.cpp calls.cpp lifecycle.cpp maps.cpp movers.cpp owner_movers.cpp
          owner_writes.cpp queries.cpp simulation.cpp
  PUBLIC throng_content throng_world)
