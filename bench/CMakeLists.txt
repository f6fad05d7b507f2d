# `bench` runs the others. docs/reference/performance.md has the method.

# The reference workloads are kept as they came, so the project's warnings do not apply to them.
function(add_workload name source)
  add_executable(${name} ${source})
  target_compile_options(${name} PRIVATE -w ${ARGN})
  target_compile_definitions(${name} PRIVATE _GNU_SOURCE)
  target_link_libraries(${name} PRIVATE Threads::Threads m)
endfunction()

add_workload(floor workload.c -DFLOOR)
add_workload(workload workload.c)
add_workload(workload_values workload.c -include ${CMAKE_CURRENT_SOURCE_DIR}/as_values.h)
add_workload(workload_slower workload.c -include ${CMAKE_CURRENT_SOURCE_DIR}/as_slower.h)
add_workload(allocations allocations.c -g)
add_workload(allocations_marked allocations.c -include ${CMAKE_CURRENT_SOURCE_DIR}/as_pool.h)
add_executable(compensation compensation.c)
target_compile_definitions(compensation PRIVATE _GNU_SOURCE)
foreach(program workload workload_values workload_slower allocations_marked compensation)
  target_link_libraries(${program} PRIVATE judder::judder)
endforeach()

add_executable(fence_load fence_load.c)
target_link_libraries(fence_load PRIVATE judder::judder)

add_executable(scale_load scale_load.c)
target_link_libraries(scale_load PRIVATE judder::judder Threads::Threads)

add_executable(lock_loop lock_loop.c)
target_compile_definitions(lock_loop PRIVATE _GNU_SOURCE)
target_link_libraries(lock_loop PRIVATE judder::judder)

add_executable(fiber_loop fiber_loop.c)
target_compile_definitions(fiber_loop PRIVATE _GNU_SOURCE)
target_link_libraries(fiber_loop PRIVATE judder::judder)

add_executable(beacon beacon.c)
target_compile_definitions(beacon PRIVATE _GNU_SOURCE)
target_link_libraries(beacon PRIVATE judder::judder)

add_executable(lua_host_bare ${PROJECT_SOURCE_DIR}/examples/lua_host/main.c)
target_compile_definitions(lua_host_bare PRIVATE JUDDER_DISABLE)
target_link_libraries(lua_host_bare PRIVATE judder::lua)
set_target_properties(lua_host_bare PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
configure_file(entities.lua entities.lua COPYONLY)
configure_file(split.lua split.lua COPYONLY)

enable_language(CXX)
find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL GLX)
add_executable(painter painter.cpp)
target_link_libraries(painter PRIVATE OpenGL::OpenGL OpenGL::EGL Threads::Threads)
add_executable(draw_calls draw_calls.c)
target_compile_definitions(draw_calls PRIVATE _GNU_SOURCE)
target_link_libraries(draw_calls PRIVATE OpenGL::OpenGL OpenGL::GLX X11)

# Tracy's macros, on Judder. The second is the workload compiled as C++.
configure_file(workload.c workload.cpp COPYONLY)
add_workload(workload_c_zone workload.c -include ${CMAKE_CURRENT_SOURCE_DIR}/as_tracy.h)
add_workload(workload_zone_scoped ${CMAKE_CURRENT_BINARY_DIR}/workload.cpp
             -include ${CMAKE_CURRENT_SOURCE_DIR}/as_zone_scoped.h)
foreach(program workload_c_zone workload_zone_scoped)
  target_compile_definitions(${program} PRIVATE TRACY_ENABLE)
  target_link_libraries(${program} PRIVATE judder::tracy)
endforeach()

# The tests use these as well.
add_executable(busy ${PROJECT_SOURCE_DIR}/tests/programs/sampled/busy.c)
target_link_libraries(busy PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
add_executable(planted ${PROJECT_SOURCE_DIR}/tests/programs/planted.c)
add_executable(no_perf ${PROJECT_SOURCE_DIR}/tests/programs/no_perf.c)
foreach(program planted no_perf)
  target_link_libraries(${program} PRIVATE judder::judder)
endforeach()
set_target_properties(busy planted no_perf PROPERTIES COMPILE_DEFINITIONS _GNU_SOURCE
                      EXPORT_COMPILE_COMMANDS OFF)

add_executable(bench main.c harness.c sampling.c hooks.c memory.c explaining.c
               recording.c capture.c inside.c scripts.c locks.c fibers.c fences.c queries.c import.c gate.c
               tiles.c page.c live.c frequency.c tracy.c scale.c
               unwinding.c ${PROJECT_SOURCE_DIR}/tests/programs/unwound/own_process.c)
target_link_libraries(bench PRIVATE judder_server)
target_compile_definitions(bench PRIVATE _GNU_SOURCE BUILD_DIRECTORY="${PROJECT_BINARY_DIR}")

# Tracy is measured if it is installed. CMAKE_PREFIX_PATH can say where.
find_path(TRACY_INCLUDE_DIR tracy/TracyC.h PATH_SUFFIXES tracy)
find_library(TRACY_LIBRARY TracyClient)
find_program(TRACY_CAPTURE tracy-capture)
if(TRACY_INCLUDE_DIR AND TRACY_LIBRARY AND TRACY_CAPTURE)
  add_workload(workload_tracy workload.c -DTRACY_ENABLE -DTRACY_NO_VERIFY
               -include ${CMAKE_CURRENT_SOURCE_DIR}/as_tracy.h)
  target_include_directories(workload_tracy PRIVATE ${TRACY_INCLUDE_DIR})
  target_link_libraries(workload_tracy PRIVATE ${TRACY_LIBRARY} stdc++ ${CMAKE_DL_LIBS})
  target_compile_definitions(bench PRIVATE TRACY_CAPTURE="${TRACY_CAPTURE}")
endif()

include(${CMAKE_CURRENT_SOURCE_DIR}/viewer.cmake OPTIONAL)
