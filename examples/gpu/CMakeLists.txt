# Each example is built if its adapter is, and what else it needs is found.

function(judder_add_gpu_example api)
  add_executable(gpu_${api} ${api}.c)
  set_target_properties(gpu_${api} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/..)
  target_link_libraries(gpu_${api} PRIVATE judder::${api})
endfunction()

find_library(VULKAN_LOADER vulkan)
find_program(GLSLANG glslangValidator)
if(TARGET judder::vulkan AND VULKAN_LOADER AND GLSLANG)
  add_custom_command(OUTPUT fractal.inc DEPENDS fractal.comp
      COMMAND ${GLSLANG} --quiet -V -x -o fractal.inc ${CMAKE_CURRENT_SOURCE_DIR}/fractal.comp)
  file(GENERATE OUTPUT fractal.c CONTENT "#include <stddef.h>\n#include <stdint.h>
const uint32_t fractal_code[] = {\n#include \"fractal.inc\"\n};
const size_t fractal_size = sizeof fractal_code;\n")
  add_library(vulkan_device STATIC vulkan_device.c ${CMAKE_CURRENT_BINARY_DIR}/fractal.c fractal.inc)
  target_include_directories(vulkan_device PUBLIC .)
  target_link_libraries(vulkan_device PUBLIC judder::vulkan ${VULKAN_LOADER})
  judder_add_gpu_example(vulkan)
  target_link_libraries(gpu_vulkan PRIVATE vulkan_device)
endif()

find_package(OpenGL QUIET COMPONENTS OpenGL EGL)
if(TARGET OpenGL::OpenGL AND TARGET OpenGL::EGL)
  judder_add_gpu_example(opengl)
  target_link_libraries(gpu_opengl PRIVATE OpenGL::OpenGL OpenGL::EGL)
endif()

if(TARGET judder::opencl)
  judder_add_gpu_example(opencl)
endif()
