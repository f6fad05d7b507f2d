# These write with the store itself, so that every time is known and an hour takes no time.
file(GLOB stagers CONFIGURE_DEPENDS staged_*.c)
foreach(source ${stagers})
  get_filename_component(name ${source} NAME_WE)
  add_executable(program_${name} ${source})
  set_target_properties(program_${name} PROPERTIES OUTPUT_NAME ${name}
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_compile_definitions(program_${name} PRIVATE _GNU_SOURCE)
  target_link_libraries(program_${name} PRIVATE judder_core)
endforeach()
