# It writes with the store itself, since no test can record for an hour.
add_executable(program_staged_hour staged_hour.c)
set_target_properties(program_staged_hour PROPERTIES OUTPUT_NAME staged_hour
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(program_staged_hour PRIVATE judder_core)

add_executable(program_staged_panels staged_panels.c)
set_target_properties(program_staged_panels PROPERTIES OUTPUT_NAME staged_panels
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(program_staged_panels PRIVATE judder_core)
