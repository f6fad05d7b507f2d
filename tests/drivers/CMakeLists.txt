# Programs for what the adapters do and the examples do not show.

function(add_driver_program name)
  add_executable(program_${name} ${name}.c)
  set_target_properties(program_${name} PROPERTIES OUTPUT_NAME ${name}
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_include_directories(program_${name} PRIVATE ${PROJECT_SOURCE_DIR}/examples/gpu)
  target_link_libraries(program_${name} PRIVATE ${ARGN})
endfunction()

if(TARGET gpu_vulkan)
  add_driver_program(vulkan_waits vulkan_device)
  add_driver_program(vulkan_quirks vulkan_device)
endif()
if(TARGET gpu_opengl)
  find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)
  add_driver_program(opengl_contexts judder::opengl OpenGL::OpenGL OpenGL::EGL)
  add_driver_program(opengl_quirks judder::opengl OpenGL::OpenGL OpenGL::EGL)
endif()
if(TARGET gpu_opencl)
  add_driver_program(opencl_disorder judder::opencl -Wl,--wrap=clGetEventProfilingInfo)
endif()

# These bring a driver of their own.
foreach(api ${gpu_adapters})
  add_driver_program(standin_${api} judder::${api})
  target_sources(program_standin_${api} PRIVATE standin_gpu.c)
  target_compile_definitions(program_standin_${api} PRIVATE _GNU_SOURCE)
endforeach()
