
# The --html page is compiled in, as one string literal.
file(READ output/page/page.html page_html)
file(CONFIGURE OUTPUT page_html.inc CONTENT "R\"page(@page_html@)page\"" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS output/page/page.html)
include_directories(${CMAKE_CURRENT_BINARY_DIR})

find_package(PkgConfig REQUIRED)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(simdjson REQUIRED)
find_package(TBB REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)

# All but main(), so that the fuzzer can link it too.
file(GLOB parts CONFIGURE_DEPENDS */*.cpp */*/*.cpp)
add_library(miner_app_parts STATIC ${parts})
target_include_directories(miner_app_parts PUBLIC .)
target_include_directories(miner_app_parts SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(miner_app_parts
  PUBLIC miner::miner fmt::fmt
  PRIVATE CLI11::CLI11 PkgConfig::utf8proc simdjson::simdjson TBB::tbb Threads::Threads ZLIB::ZLIB)

add_executable(miner_app main.cpp)
target_link_libraries(miner_app PRIVATE miner_app_parts)
set_target_properties(miner_app PROPERTIES OUTPUT_NAME miner)

# Runs once, and would take longer to optimise than all the rest.
set_source_files_properties(cli/parser.cpp PROPERTIES COMPILE_OPTIONS -O1)
