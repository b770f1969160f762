# Lays out a wheel: the extension, the app, and the shared libraries that the two need.
install(TARGETS miner_python LIBRARY DESTINATION libminer)
install(TARGETS miner_app RUNTIME DESTINATION libminer/bin)
install(PROGRAMS miner.py DESTINATION ${SKBUILD_SCRIPTS_DIR} RENAME miner)
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  return()
endif()

# RPATH, unlike RUNPATH, also serves the libraries' own dependencies.
set_target_properties(miner_python PROPERTIES INSTALL_RPATH $ORIGIN/lib)
set_target_properties(miner_app PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
target_link_options(miner_python PRIVATE LINKER:--disable-new-dtags)
target_link_options(miner_app PRIVATE LINKER:--disable-new-dtags)

# It leaves out what the manylinux standard counts on every system to have.
install(CODE [[
  file(GET_RUNTIME_DEPENDENCIES RESOLVED_DEPENDENCIES_VAR libraries
    MODULES $<TARGET_FILE:miner_python> EXECUTABLES $<TARGET_FILE:miner_app>
    PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+|z)\\.so")
  set(folder ${CMAKE_INSTALL_PREFIX}/libminer/lib)
  foreach(library IN LISTS libraries)
    cmake_path(GET library FILENAME name)
    file(REAL_PATH ${library} real)
    file(INSTALL ${real} DESTINATION ${folder} RENAME ${name})
    # Its licence goes with it, where Debian's packaging tells which that is.
    execute_process(COMMAND dpkg-query --search */${name} OUTPUT_VARIABLE owner ERROR_QUIET)
    string(REGEX MATCH "^[^:]+" owner "${owner}")
    file(INSTALL /usr/share/doc/${owner}/copyright OPTIONAL
      DESTINATION ${folder} RENAME ${name}.copyright)
  endforeach()
]])
