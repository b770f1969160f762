add_subdirectory(miner)
