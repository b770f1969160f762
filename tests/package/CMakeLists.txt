# A user's project, which check.sh copies out of the checkout.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES ${LANGUAGES})

if(MINER_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(miner GIT_REPOSITORY ${MINER_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(miner)
  # Unoptimised, most of the build would go into reading these again and again.
  target_precompile_headers(miner PRIVATE
    <algorithm> <atomic> <chrono> <functional> <memory> <mutex> <span> <string> <vector>)
  if(TARGET miner_app OR TARGET checkpoint_test)
    message(FATAL_ERROR "FetchContent brought in the app or the tests")
  endif()
else()
  find_package(miner 0.1 REQUIRED)
endif()

add_executable(c_consumer consumer.c)
target_link_libraries(c_consumer PRIVATE miner::miner)
if(CXX IN_LIST LANGUAGES)
  add_executable(cpp_consumer consumer.cpp)
  target_link_libraries(cpp_consumer PRIVATE miner::miner)
  add_executable(readme_consumer readme.cpp)
  target_link_libraries(readme_consumer PRIVATE miner::miner)
endif()
