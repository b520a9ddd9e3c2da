throng_library(throng_server SOURCES server.cpp PUBLIC throng_scripting throng_net)

foreach(folder base frame content config auth world navigation gameplay scripting replication net cluster crowd recording threads backend admin daemon)
  add_subdirectory(${folder})
endforeach()
