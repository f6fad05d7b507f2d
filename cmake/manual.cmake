# The man page and the bash completion, filled in from the table of commands.

file(GLOB JUDDER_MANUAL_SOURCES CONFIGURE_DEPENDS src/manual/*.c)
add_executable(fill_template ${JUDDER_MANUAL_SOURCES})
target_link_libraries(fill_template PRIVATE judder_commands)

function(judder_fill template output)
  set(template ${PROJECT_SOURCE_DIR}/src/manual/${template})
  get_filename_component(directory ${output} DIRECTORY)
  add_custom_command(OUTPUT ${output}
                     COMMAND ${CMAKE_COMMAND} -E make_directory ${directory}
                     COMMAND fill_template ${template} ${output}
                     DEPENDS fill_template ${template} VERBATIM)
endfunction()

set(JUDDER_MAN_PAGE ${PROJECT_BINARY_DIR}/share/man/man1/judder.1)
set(JUDDER_COMPLETION ${PROJECT_BINARY_DIR}/share/bash-completion/completions/judder)
judder_fill(judder.1 ${JUDDER_MAN_PAGE})
judder_fill(judder.bash ${JUDDER_COMPLETION})
add_custom_target(judder_manual ALL DEPENDS ${JUDDER_MAN_PAGE} ${JUDDER_COMPLETION})
