# libjudder_tracy.a, which is behind the headers of include/judder/compat.
#
# It has the adapters that those headers call, since a build that links Tracy names one library. A
# linker takes from it only what the program uses.

file(GLOB sources CONFIGURE_DEPENDS src/adapters/tracy/*.c)
judder_add_library(judder_tracy tracy STATIC ${sources} src/adapters/opengl.c)
target_link_libraries(judder_tracy PUBLIC judder::judder)
target_compile_definitions(judder_tracy PRIVATE TRACY_ENABLE=1)
target_include_directories(judder_tracy PRIVATE src/adapters)
# Programs include <tracy/Tracy.hpp> or <Tracy.hpp>.
target_include_directories(judder_tracy INTERFACE
                           $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/judder/compat>
                           $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/judder/compat/tracy>)
if(MSVC)
  target_compile_options(judder_tracy PRIVATE /experimental:c11atomics /Zc:preprocessor)
endif()

# Inside another project, cmake/tracy/find-judder.cmake has looked for OpenCL's headers.
if(OpenCL_INCLUDE_DIR)
  target_sources(judder_tracy PRIVATE src/adapters/opencl.c)
  target_include_directories(judder_tracy SYSTEM PRIVATE ${OpenCL_INCLUDE_DIR})
endif()
