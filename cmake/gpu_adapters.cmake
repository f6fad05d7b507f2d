# The adapters for GPUs: a library each, built where its API's headers are found.

function(judder_add_gpu_adapter api)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/adapters/${api}*.c)
  add_library(judder_${api} STATIC ${sources})
  add_library(judder::${api} ALIAS judder_${api})
  set_target_properties(judder_${api} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  if(NOT JUDDER_IS_TOP_LEVEL)
    set_target_properties(judder_${api} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
  target_link_libraries(judder_${api} PUBLIC judder::judder)
endfunction()

judder_add_gpu_adapter(opengl)

find_path(JUDDER_VULKAN_HEADERS vulkan/vulkan_core.h HINTS $ENV{VULKAN_SDK}/include)
if(JUDDER_VULKAN_HEADERS)
  judder_add_gpu_adapter(vulkan)
  target_include_directories(judder_vulkan SYSTEM PUBLIC ${JUDDER_VULKAN_HEADERS})
endif()

find_package(OpenCL QUIET)
if(OpenCL_FOUND)
  judder_add_gpu_adapter(opencl)
  target_link_libraries(judder_opencl PUBLIC OpenCL::OpenCL)
endif()
