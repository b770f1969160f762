# A libFuzzer program from <name>_fuzz.cpp. `./run fuzz` runs each.
function(miner_add_fuzzer name)
  add_executable(${name}_fuzz ${name}_fuzz.cpp)
  target_include_directories(${name}_fuzz PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name}_fuzz PRIVATE miner::miner ${ARGN})
  target_link_options(${name}_fuzz PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${name}_fuzz)
endfunction()
add_custom_target(fuzzers)

miner_add_fuzzer(checkpoint)
