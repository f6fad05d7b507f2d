# Makes judder::tracy from this checkout. An installation has another file in this one's place.
if(NOT TARGET judder::tracy)
  find_path(OpenCL_INCLUDE_DIR CL/cl.h)
  # This directory may be reached through a link.
  get_filename_component(judder_root ${CMAKE_CURRENT_LIST_DIR} REALPATH)
  get_filename_component(judder_root ${judder_root}/../.. ABSOLUTE)
  # Judder is C, and would inherit options that the project chose for C++.
  get_directory_property(judder_inherited COMPILE_OPTIONS)
  string(REGEX REPLACE "-Werror[^;>,]*|-std=(c|gnu)\\+\\+[0-9a-z]+" "" judder_for_c "${judder_inherited}")
  set_directory_properties(PROPERTIES COMPILE_OPTIONS "${judder_for_c}")
  add_subdirectory(${judder_root} ${CMAKE_BINARY_DIR}/judder-for-tracy EXCLUDE_FROM_ALL)
  set_directory_properties(PROPERTIES COMPILE_OPTIONS "${judder_inherited}")
endif()
