# The judder executable. All of it but main() is in libraries, which the tests link too.

find_package(PkgConfig REQUIRED)
pkg_check_modules(JUDDER_STORE_LIBRARIES REQUIRED IMPORTED_TARGET libzstd zlib libturbojpeg)
pkg_check_modules(JUDDER_SQLITE REQUIRED IMPORTED_TARGET sqlite3>=3.38)
pkg_check_modules(JUDDER_SYMBOLS REQUIRED IMPORTED_TARGET libdw libelf)

include(cmake/perfetto.cmake)

file(GLOB_RECURSE JUDDER_CORE_SOURCES CONFIGURE_DEPENDS
     src/os/*.c
     src/event/*.c src/report/*.c src/unwind/*.c
     src/store/*.c src/ingest/*.c src/record/*.c src/analysis/*.c
     src/formats/*.c src/table/*.c src/answers/*.c src/features/*.c src/compare/*.c src/sql/*.c)
file(GLOB base_sources CONFIGURE_DEPENDS src/base/*.c)
list(APPEND JUDDER_CORE_SOURCES ${base_sources} src/base/os/posix.c src/base/os/linux.c)
add_library(judder_core STATIC ${JUDDER_CORE_SOURCES})
target_include_directories(judder_core PUBLIC include src)
judder_show_system(judder_core)
target_link_libraries(judder_core PUBLIC PkgConfig::JUDDER_STORE_LIBRARIES PkgConfig::JUDDER_SQLITE
                      judder_perfetto Threads::Threads ${CMAKE_DL_LIBS} m)
# The C++ demangler alone: loading all of libstdc++ would slow every command.
target_link_libraries(judder_core PUBLIC PkgConfig::JUDDER_SYMBOLS supc++)

include(cmake/viewer.cmake)
find_library(JUDDER_CIVETWEB civetweb REQUIRED)
file(GLOB JUDDER_SERVER_SOURCES CONFIGURE_DEPENDS src/server/*.c src/server/linux/*.c)
add_library(judder_server STATIC ${JUDDER_SERVER_SOURCES} ${JUDDER_VIEWER_SOURCE})
judder_show_system(judder_server)
target_link_libraries(judder_server PUBLIC judder_core PRIVATE ${JUDDER_CIVETWEB})

file(GLOB JUDDER_CLI_SOURCES CONFIGURE_DEPENDS src/cli/*.c)
list(FILTER JUDDER_CLI_SOURCES EXCLUDE REGEX "/main\\.c$")
add_library(judder_commands STATIC ${JUDDER_CLI_SOURCES})
target_link_libraries(judder_commands PUBLIC judder_core judder_server)

add_executable(judder src/cli/main.c)
target_link_libraries(judder PRIVATE judder_commands)

include(cmake/manual.cmake)
