throng_library(throng_server SOURCES server.cpp PUBLIC throng_scripting throng_net)

foreach(folder frame world gameplay scripting replication net config crowd recording threads backend admin daemon)
  add_subdirectory(${folder})
endforeach()
