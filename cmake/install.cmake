# What `cmake --install` gives, and the Debian package of the same.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Throng)
set(data_folder ${CMAKE_INSTALL_DATADIR}/throng)

install(TARGETS libthrong EXPORT Throng INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES client/include/throng.h client/include/throng.hpp TYPE INCLUDE)
install(EXPORT Throng NAMESPACE Throng:: FILE ThrongConfig.cmake DESTINATION ${package_folder})
# The API only grows, so a program that asks for release 1 may have this one.
write_basic_package_version_file(ThrongConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/ThrongConfigVersion.cmake DESTINATION ${package_folder})

# Its paths are relative to itself, so it holds under any prefix.
file(RELATIVE_PATH include_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/throng.pc.in throng.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/throng.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/throng RENAME copyright)
install(DIRECTORY client/examples DESTINATION ${data_folder} REGEX "/(addons|node_modules|\\.godot)$" EXCLUDE)
install(DIRECTORY protocol/schemas DESTINATION ${data_folder})

if(NOT THRONG_BUILD_SERVER)
  return()
endif()

install(TARGETS throngd throng)
install(FILES config/throng.toml DESTINATION ${data_folder})
install(DIRECTORY config/arena lua DESTINATION ${data_folder})

# The unit needs whole paths, and the prefix is known only when it is installed.
install(CODE "
  cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_PREFIX OUTPUT_VARIABLE prefix)
  cmake_path(APPEND prefix [[${CMAKE_INSTALL_BINDIR}]] OUTPUT_VARIABLE programs)
  cmake_path(APPEND prefix [[${data_folder}]] OUTPUT_VARIABLE data)
  configure_file([[${PROJECT_SOURCE_DIR}/cmake/throngd.service.in]] [[${PROJECT_BINARY_DIR}/throngd.service]] @ONLY)")
install(FILES ${PROJECT_BINARY_DIR}/throngd.service DESTINATION lib/systemd/system)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME throng)
set(CPACK_PACKAGE_CONTACT "The Throng maintainers")
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION games)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
include(CPack)
