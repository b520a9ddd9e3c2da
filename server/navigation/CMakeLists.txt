throng_library(throng_navigation
  SOURCES nav_mesh.cpp nav_mesh_builder.cpp navigation.cpp tile_baker.cpp
  PUBLIC throng_common
  PRIVATE throng_recast Threads::Threads)
