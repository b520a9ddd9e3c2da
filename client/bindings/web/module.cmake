# libthrong as one ES module, with its WebAssembly inside, so that no bundler has a second file to find.
target_sources(libthrong PRIVATE bindings/web/page_transport.cpp)
target_link_libraries(libthrong PRIVATE throng_websocket)
set(imports ${CMAKE_CURRENT_LIST_DIR}/imports.js)
set_target_properties(libthrong PROPERTIES SUFFIX .js LINK_DEPENDS ${imports})
target_link_options(libthrong PRIVATE
  --no-entry --js-library=${imports} -sMODULARIZE -sEXPORT_ES6 -sSINGLE_FILE -sENVIRONMENT=web,worker -sFILESYSTEM=0
  -sALLOW_MEMORY_GROWTH -sSTACK_SIZE=1MB -sEXPORTED_FUNCTIONS=_malloc,_free -sEXPORTED_RUNTIME_METHODS=HEAPU8)
