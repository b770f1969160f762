add_subdirectory(miner)
add_subdirectory(examples)
