# Programs that are marked with Tracy's macros.
find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)

function(add_tracy_program name source)
  add_executable(tracy_${name} ${source})
  set_target_properties(tracy_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_compile_definitions(tracy_${name} PRIVATE TRACY_ENABLE)
  target_link_libraries(tracy_${name} PRIVATE judder::tracy ${ARGN})
endfunction()

add_tracy_program(c macros.c)
add_tracy_program(cpp macros.cpp)
add_tracy_program(binding binding.c)
add_tracy_program(lua lua.cpp ${JUDDER_LUA_TARGET})
add_tracy_program(gpu gpu.cpp vulkan_device OpenGL::OpenGL OpenGL::EGL OpenCL::OpenCL)
