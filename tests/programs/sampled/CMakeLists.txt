# Programs for native sampling. They do not link the client, and their stacks must not depend on the
# build's own options.
set(plain -O2 -g -fno-sanitize=all)

function(add_sampled name source)
  add_executable(program_${name} ${source})
  set_target_properties(program_${name} PROPERTIES OUTPUT_NAME ${name}
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_compile_definitions(program_${name} PRIVATE _GNU_SOURCE)
  target_compile_options(program_${name} PRIVATE ${plain} ${ARGN})
  target_link_options(program_${name} PRIVATE -fno-sanitize=all)
  target_link_libraries(program_${name} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
endfunction()

add_sampled(busy busy.c -fno-omit-frame-pointer)
add_sampled(busy_frameless busy.c -fomit-frame-pointer)
add_sampled(doomed doomed.c)
add_sampled(waiting waiting.c)
add_sampled(waiting_unoptimised waiting.c -O0)
set_target_properties(program_busy_frameless program_waiting_unoptimised
                      PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_library(busy_plugin MODULE plugin.cpp)
set_target_properties(busy_plugin PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_compile_options(busy_plugin PRIVATE ${plain} -fno-omit-frame-pointer)
target_link_options(busy_plugin PRIVATE -fno-sanitize=all)

# Without optimisation, even a leaf has a frame pointer.
add_executable(program_jit jit.c)
set_target_properties(program_jit PROPERTIES OUTPUT_NAME jit
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_compile_definitions(program_jit PRIVATE _GNU_SOURCE)
target_compile_options(program_jit PRIVATE -O0 -g -fno-sanitize=all -fno-omit-frame-pointer)
target_link_options(program_jit PRIVATE -fno-sanitize=all)

add_executable(program_scopes scopes.cpp)
set_target_properties(program_scopes PROPERTIES OUTPUT_NAME scopes
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_compile_options(program_scopes PRIVATE ${plain})
target_link_options(program_scopes PRIVATE -fno-sanitize=all)
