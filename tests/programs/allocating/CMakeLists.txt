# Programs for `record --memory`. They do not link the client, and keep no frame pointers.
function(finish_allocating target)
  set(directory ${PROJECT_BINARY_DIR}/tests)
  set_target_properties(${target} PROPERTIES CXX_STANDARD 17 RUNTIME_OUTPUT_DIRECTORY ${directory}
                        LIBRARY_OUTPUT_DIRECTORY ${directory})
  target_include_directories(${target} PRIVATE .. ${PROJECT_SOURCE_DIR}/include)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE JUDDER_DISABLE ${ARGN})
  target_compile_options(${target} PRIVATE -O2 -g -fno-builtin -fno-optimize-sibling-calls
                         -fno-sanitize=all)
  target_link_options(${target} PRIVATE -fno-sanitize=all)
  target_link_libraries(${target} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
endfunction()

add_executable(heap_load heap_load.cpp)
finish_allocating(heap_load)

# Two builds of one library, whose calls lie at the same addresses in frames of different sizes.
foreach(size 200 400)
  add_library(keeper_${size} SHARED keeper.c)
  finish_allocating(keeper_${size} FRAME_BYTES=${size} KEEP=keep_${size})
endforeach()
add_library(keeper_linked SHARED keeper.c)
finish_allocating(keeper_linked FRAME_BYTES=8 KEEP=keep_linked)
set_target_properties(keeper_400 keeper_linked PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_executable(heap_cases heap_cases.c)
finish_allocating(heap_cases)
target_link_libraries(heap_cases PRIVATE -Wl,--no-as-needed keeper_linked)
