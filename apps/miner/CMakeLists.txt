
# The --html page is compiled in, as one string literal.
file(READ output/page.html page_html)
file(CONFIGURE OUTPUT page_html.inc CONTENT "R\"page(@page_html@)page\"" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS output/page.html)
include_directories(${CMAKE_CURRENT_BINARY_DIR})

find_package(PkgConfig REQUIRED)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
