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
