# With JUDDER_SANITIZE=fuzzer-no-link,... this is a fuzzer, which scripts/fuzz runs. In any other
# build it replays the inputs, as a test for each target.

set(data ${PROJECT_SOURCE_DIR}/tests/data/fuzz)
add_executable(fuzz targets.c unwinding.c user.c mutators.c)
target_link_libraries(fuzz PRIVATE judder_commands judder::judder)
target_compile_definitions(fuzz PRIVATE _GNU_SOURCE FUZZ_INPUTS="${data}")
if(JUDDER_SANITIZE MATCHES fuzzer)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
  # Clang counts `items + 0` of an empty array as an overflow. GCC checks the real ones in CI.
  foreach(target fuzz judder_commands judder_core judder_server judder_static)
    target_compile_options(${target} PRIVATE -fno-sanitize=pointer-overflow)
  endforeach()
  return()
endif()

target_sources(fuzz PRIVATE replay.c)
file(GLOB targets CONFIGURE_DEPENDS RELATIVE ${data} ${data}/[a-z]*)
foreach(target ${targets})
  file(GLOB inputs CONFIGURE_DEPENDS ${data}/${target}/*)
  add_test(NAME fuzz/${target} COMMAND fuzz --target=${target} ${inputs})
  set_tests_properties(fuzz/${target} PROPERTIES LABELS fuzz TIMEOUT 300)
endforeach()

add_executable(forge forge.c)
target_compile_definitions(forge PRIVATE _GNU_SOURCE)
target_link_libraries(forge PRIVATE judder_core)
