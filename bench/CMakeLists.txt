find_package(benchmark REQUIRED)

# A Google Benchmark program from <name>_bench.cpp.
function(miner_add_bench name)
  add_executable(${name}_bench ${name}_bench.cpp)
  target_include_directories(${name}_bench PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name}_bench PRIVATE miner::miner benchmark::benchmark_main ${ARGN})
endfunction()

# These have a main() of their own.
miner_add_bench(service)
miner_add_bench(papers)
miner_add_bench(scaling)
target_sources(papers_bench PRIVATE ${PROJECT_SOURCE_DIR}/tests/support/heap.cpp)
add_executable(projection_bench scaling_bench.cpp virtual_cores.cpp)
target_compile_definitions(projection_bench PRIVATE MINER_VIRTUAL_CORES)
target_link_libraries(projection_bench PRIVATE miner::miner)
foreach(program scaling_bench projection_bench)
  target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR}/libminer/src)
endforeach()
miner_add_bench(kernels)
miner_add_bench(push)
miner_add_bench(mine)
miner_add_bench(repeats divsufsort)
