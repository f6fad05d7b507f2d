# For find_package(Tracy), once Tracy_DIR names this directory. CMake does not find it otherwise.
if(NOT TARGET Tracy::TracyClient)
  include(${CMAKE_CURRENT_LIST_DIR}/find-judder.cmake)
  include(${CMAKE_CURRENT_LIST_DIR}/options.cmake)
  add_library(Tracy::TracyClient INTERFACE IMPORTED)
  set_target_properties(Tracy::TracyClient PROPERTIES INTERFACE_LINK_LIBRARIES judder::tracy
                        INTERFACE_COMPILE_DEFINITIONS "${judder_tracy_definitions}")
  # Projects read this, to have the headers without the library.
  get_target_property(judder_tracy_includes judder::tracy INTERFACE_INCLUDE_DIRECTORIES)
  set_property(TARGET Tracy::TracyClient PROPERTY INTERFACE_INCLUDE_DIRECTORIES ${judder_tracy_includes})
endif()
