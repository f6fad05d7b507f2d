# A project that takes the client in as a game would.
cmake_minimum_required(VERSION 3.16)
project(port LANGUAGES C)
add_subdirectory(../../.. judder EXCLUDE_FROM_ALL)

add_executable(captive ../../programs/captive.c)
target_link_libraries(captive PRIVATE judder::judder)
if(WIN32)
  add_executable(captive_dll ../../programs/captive.c)
  target_link_libraries(captive_dll PRIVATE judder::shared)
endif()
if(CMAKE_CROSSCOMPILING AND CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  add_subdirectory(../../programs/unwound unwound)
endif()
