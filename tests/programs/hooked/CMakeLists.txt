# Programs for the hook library. They do not link the client, and no sanitizer takes their signals.
foreach(name crashing ticking waking)
  add_executable(program_${name} ${name}.c)
  set_target_properties(program_${name} PROPERTIES OUTPUT_NAME ${name}
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_include_directories(program_${name} PRIVATE .. ${PROJECT_SOURCE_DIR}/include)
  target_compile_definitions(program_${name} PRIVATE _GNU_SOURCE JUDDER_DISABLE)
  target_compile_options(program_${name} PRIVATE -O2 -fno-sanitize=all)
  target_link_options(program_${name} PRIVATE -fno-sanitize=all)
  target_link_libraries(program_${name} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
endforeach()

# It lies beside the executable, since it finds the library in the same way.
add_executable(read_copies read_copies.c)
set_target_properties(read_copies PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(read_copies PRIVATE ..)
target_compile_definitions(read_copies PRIVATE _GNU_SOURCE JUDDER_DISABLE)
target_link_libraries(read_copies PRIVATE judder_core)
add_dependencies(read_copies judder)
