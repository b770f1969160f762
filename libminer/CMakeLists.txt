find_package(TBB REQUIRED)
find_package(hwy REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
add_library(miner ${sources} $<TARGET_OBJECTS:miner_kernels>)
add_library(miner::miner ALIAS miner)
target_compile_features(miner PUBLIC cxx_std_20)
target_compile_definitions(miner PRIVATE MINER_VERSION="${PROJECT_VERSION}")
target_include_directories(miner
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  PRIVATE src ${PROJECT_SOURCE_DIR})
target_link_libraries(miner PRIVATE TBB::tbb hwy::hwy)
if(MINER_SANITIZE STREQUAL thread)
  set_property(SOURCE src/parallel/tasks.cpp PROPERTY COMPILE_DEFINITIONS MINER_PLAIN_THREADS)
endif()

# These run once a slide. GCC pairs neighbouring fields into one vector load, which stalls on the
# scalar stores just before it (standing suite).
file(GLOB_RECURSE per_slide src/window/ring.cpp src/standing/*.cpp src/trackers/*.cpp)
set_source_files_properties(${per_slide} PROPERTIES
  COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-fno-tree-slp-vectorize>)

find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)  # Used as a header alone.
target_include_directories(miner SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})

# Before 1.0, each minor version may change the binary interface.
set_target_properties(miner PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
if(BUILD_SHARED_LIBS AND NOT APPLE)
  target_link_options(miner PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/cmake/exports.map)
endif()
if(MINER_INSTALL)
  include(cmake/install.cmake)
endif()
