# Installs the library with its headers, for find_package(miner) and for pkg-config.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# A static library leaves its dependencies, and the C++ runtime, for its user to link.
get_target_property(miner_type miner TYPE)
string(COMPARE EQUAL ${miner_type} STATIC_LIBRARY miner_is_static)
if(miner_is_static)
  set(cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
  list(FILTER cxx_runtime INCLUDE REGEX "^((std)?c\\+\\+|m)$")
  foreach(library IN LISTS cxx_runtime)
    target_link_libraries(miner INTERFACE $<$<LINK_LANGUAGE:C>:${library}>)
    string(APPEND pc_runtime " -l${library}")
  endforeach()
  set(pc_requires "tbb libhwy")
endif()

install(TARGETS miner EXPORT minerTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/miner TYPE INCLUDE)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/miner)
install(EXPORT minerTargets NAMESPACE miner:: DESTINATION ${package_folder})
configure_file(cmake/minerConfig.cmake.in minerConfig.cmake @ONLY)
write_basic_package_version_file(minerConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/minerConfig.cmake
  ${CMAKE_CURRENT_BINARY_DIR}/minerConfigVersion.cmake DESTINATION ${package_folder})

# Paths are relative to the file, so that `cmake --install --prefix` and moving the tree both work.
file(RELATIVE_PATH pc_to_headers
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/miner.pc.in miner.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/miner.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
