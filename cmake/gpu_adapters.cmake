# The adapters for GPUs, a library each. Those that exist are listed in gpu_adapters.
#
# Inside another project nothing is searched for. An adapter is compiled only if it is linked, against
# that project's Vulkan::Headers or OpenCL::OpenCL, or else against what the compiler finds.

set(gpu_adapters opengl vulkan opencl)
if(JUDDER_IS_TOP_LEVEL)
  find_path(JUDDER_VULKAN_HEADERS vulkan/vulkan_core.h HINTS $ENV{VULKAN_SDK}/include)
  if(NOT JUDDER_VULKAN_HEADERS)
    list(REMOVE_ITEM gpu_adapters vulkan)
  endif()
  find_package(OpenCL QUIET)
  if(NOT OpenCL_FOUND)
    list(REMOVE_ITEM gpu_adapters opencl)
  endif()
endif()

foreach(api ${gpu_adapters})
  file(GLOB sources CONFIGURE_DEPENDS src/adapters/${api}*.c)
  judder_add_library(judder_${api} ${api} STATIC ${sources})
  target_link_libraries(judder_${api} PUBLIC judder::judder)
endforeach()

if(TARGET judder_vulkan)
  target_link_libraries(judder_vulkan PUBLIC $<TARGET_NAME_IF_EXISTS:Vulkan::Headers>)
endif()
if(JUDDER_VULKAN_HEADERS)
  target_include_directories(judder_vulkan SYSTEM PUBLIC $<BUILD_INTERFACE:${JUDDER_VULKAN_HEADERS}>)
endif()
if(TARGET judder_opencl)
  target_link_libraries(judder_opencl PUBLIC
                        $<IF:$<TARGET_EXISTS:OpenCL::OpenCL>,OpenCL::OpenCL,OpenCL>)
endif()
