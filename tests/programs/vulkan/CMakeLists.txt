# A Vulkan program that knows nothing of Judder, and a layer that disguises its driver.
find_library(XCB_LIBRARY xcb)
if(NOT TARGET gpu_vulkan OR NOT XCB_LIBRARY)
  return()
endif()

add_custom_command(OUTPUT long.inc DEPENDS long.comp
    COMMAND ${GLSLANG} --quiet -V -x -o long.inc ${CMAKE_CURRENT_SOURCE_DIR}/long.comp)
file(GENERATE OUTPUT long.c CONTENT "#include <stddef.h>\n#include <stdint.h>
const uint32_t long_code[] = {\n#include \"long.inc\"\n};
const size_t long_size = sizeof long_code;\n")
add_executable(program_unmarked_vulkan device.c labels.c windows.c
               ${CMAKE_CURRENT_BINARY_DIR}/long.c long.inc)
set_target_properties(program_unmarked_vulkan PROPERTIES OUTPUT_NAME unmarked_vulkan
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(program_unmarked_vulkan PRIVATE ${VULKAN_LOADER} ${XCB_LIBRARY})

add_library(disguise_layer MODULE disguise.c)
set_target_properties(disguise_layer PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/disguise)
configure_file(disguise.json ${PROJECT_BINARY_DIR}/tests/disguise/disguise.json COPYONLY)

foreach(target program_unmarked_vulkan disguise_layer)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  target_include_directories(${target} SYSTEM PRIVATE ${JUDDER_VULKAN_HEADERS})
  target_compile_options(${target} PRIVATE -fno-sanitize=all)
  target_link_options(${target} PRIVATE -fno-sanitize=all)
endforeach()
