throng_library(throng_gameplay SOURCES abilities.cpp movers.cpp simulation.cpp PUBLIC throng_world)
