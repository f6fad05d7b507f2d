# This directory stands in for a checkout of Tracy, or for its package: see
# docs/guide/switching-from-tracy.md. This file is for FetchContent and add_subdirectory.
cmake_minimum_required(VERSION 3.16)
project(Tracy LANGUAGES C CXX)

include(${CMAKE_CURRENT_LIST_DIR}/find-judder.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/options.cmake)

# It has a source, since projects set properties on it that only a real library takes. The
# source is C++, as Tracy's is, since projects give it options that a C compiler refuses.
file(GENERATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/TracyClient.cpp CONTENT "extern int judder_has_the_code;\n")
add_library(TracyClient STATIC ${CMAKE_CURRENT_BINARY_DIR}/TracyClient.cpp)
add_library(Tracy::TracyClient ALIAS TracyClient)
set_target_properties(TracyClient PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_definitions(TracyClient PUBLIC ${judder_tracy_definitions})
target_link_libraries(TracyClient PUBLIC $<BUILD_INTERFACE:judder::tracy>)
get_target_property(includes judder::tracy INTERFACE_INCLUDE_DIRECTORIES)
target_include_directories(TracyClient SYSTEM PUBLIC "$<BUILD_INTERFACE:${includes}>")

# A project can export a target that links this one only if this one is exported too. Nothing is
# installed, since that could shadow a real Tracy.
install(TARGETS TracyClient EXPORT TracyConfig
        ARCHIVE DESTINATION lib/judder/tracy COMPONENT judder_tracy EXCLUDE_FROM_ALL)
install(EXPORT TracyConfig NAMESPACE Tracy:: DESTINATION lib/judder/tracy
        COMPONENT judder_tracy EXCLUDE_FROM_ALL)
set(built_here TracyClient)
if(TARGET judder_tracy)
  list(APPEND built_here judder_tracy judder_static)
endif()
export(TARGETS ${built_here} NAMESPACE Tracy:: FILE ${CMAKE_CURRENT_BINARY_DIR}/TracyTargets.cmake)
