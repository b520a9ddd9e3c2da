throng_library(throng_crowd
  SOURCES crowd.cpp csv.cpp drifters.cpp plaza.cpp trace.cpp trace_replay.cpp
  PUBLIC throng_world glm::glm
  PRIVATE throng_text_file)
