find_package(hwy 1.0.3 REQUIRED)
find_package(xsimd REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(miner_kernels OBJECT ${sources})
target_include_directories(miner_kernels PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(miner_kernels PRIVATE hwy::hwy xsimd)
