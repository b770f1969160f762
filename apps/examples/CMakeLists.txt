find_package(Threads REQUIRED)

add_executable(example_service service.cpp)
target_link_libraries(example_service PRIVATE miner::miner Threads::Threads)
