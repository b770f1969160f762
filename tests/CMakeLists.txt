find_package(GTest REQUIRED)

# One program for each folder, from the *_test.cpp files in it.
function(miner_add_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/*_test.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(${folder}_test ${sources})
  target_include_directories(${folder}_test PRIVATE
    ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/libminer/src)
  # The tests' own code is quicker to run than to optimise fully.
  target_compile_options(${folder}_test PRIVATE -O1)
  target_link_libraries(${folder}_test PRIVATE miner::miner GTest::gtest_main ${ARGN})
  add_test(NAME ${folder} COMMAND ${folder}_test)
endfunction()

miner_add_tests(kernels)
miner_add_tests(window)
miner_add_tests(query)
miner_add_tests(itemsets)
miner_add_tests(repeats)
miner_add_tests(standing)
target_sources(standing_test PRIVATE support/heap.cpp)
miner_add_tests(rules)
miner_add_tests(checkpoint)
target_compile_definitions(checkpoint_test PRIVATE
  MINER_CHECKPOINTS="${CMAKE_CURRENT_SOURCE_DIR}/checkpoint")
miner_add_tests(c_api)
miner_add_tests(threads)

find_package(TBB REQUIRED)
miner_add_tests(service TBB::tbb)
target_sources(service_test PRIVATE support/heap.cpp)
