# Programs for what the adapters do and the examples do not show.

if(TARGET gpu_vulkan)
  add_executable(program_vulkan_waits vulkan_waits.c)
  set_target_properties(program_vulkan_waits PROPERTIES OUTPUT_NAME vulkan_waits
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_link_libraries(program_vulkan_waits PRIVATE judder::vulkan vulkan_device)
endif()
