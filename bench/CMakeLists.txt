find_package(benchmark REQUIRED)

# A Google Benchmark program from <name>_bench.cpp.
function(miner_add_bench name)
  add_executable(${name}_bench ${name}_bench.cpp)
  target_include_directories(${name}_bench PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name}_bench PRIVATE miner::miner benchmark::benchmark_main ${ARGN})
endfunction()
