# The test programs that are built for every platform.

add_executable(throng_fight ../determinism/fight.cpp)
target_link_libraries(throng_fight PRIVATE throng_common $<$<BOOL:${MINGW}>:-static>)

if(EMSCRIPTEN)
  set_target_properties(throng_fight PROPERTIES SUFFIX .cjs)
  target_link_options(throng_fight PRIVATE -sSTACK_SIZE=1MB -sEXIT_RUNTIME)
  return()
endif()

add_executable(throng_scenario scenario.c)
set_target_properties(throng_scenario PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF LINKER_LANGUAGE CXX)
target_link_libraries(throng_scenario PRIVATE Throng::Client)
