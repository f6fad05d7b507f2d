# Each test_*.c is a program of its own. support/ has what they share.

find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(unit_support STATIC ${support_sources})
target_include_directories(unit_support PUBLIC .)
target_compile_definitions(unit_support PUBLIC _GNU_SOURCE)
target_link_libraries(unit_support PUBLIC judder_core PkgConfig::CMOCKA)

file(GLOB test_sources CONFIGURE_DEPENDS test_*.c)
foreach(source ${test_sources})
  get_filename_component(program ${source} NAME_WE)
  string(REPLACE "test_" "unit/" test ${program})
  add_executable(${program} ${source})
  target_link_libraries(${program} PRIVATE unit_support)
  add_test(NAME ${test} COMMAND ${program})
  set_tests_properties(${test} PROPERTIES LABELS unit TIMEOUT 300)
endforeach()
set_property(TEST unit/feed unit/rebuilding APPEND PROPERTY LABELS threads)
