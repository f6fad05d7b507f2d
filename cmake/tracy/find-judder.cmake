# Makes judder::tracy from this checkout. An installation has another file in this one's place.
if(NOT TARGET judder::tracy)
  find_path(OpenCL_INCLUDE_DIR CL/cl.h)
  # This directory may be reached through a link.
  get_filename_component(judder_root ${CMAKE_CURRENT_LIST_DIR} REALPATH)
  get_filename_component(judder_root ${judder_root}/../.. ABSOLUTE)
  add_subdirectory(${judder_root} ${CMAKE_BINARY_DIR}/judder-for-tracy EXCLUDE_FROM_ALL)
endif()
