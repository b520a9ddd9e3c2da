throng_library(throng_crowd
  SOURCES crowd.cpp csv.cpp plaza.cpp trace.cpp trace_replay.cpp
  PUBLIC throng_world
  PRIVATE throng_text_file)
