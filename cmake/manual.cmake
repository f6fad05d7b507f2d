# The man page, the bash completion and the generated pages of the manual, filled in from the tables
# that define commands, SQL tables and diagnostics.

file(GLOB JUDDER_MANUAL_SOURCES CONFIGURE_DEPENDS src/manual/*.c)
add_executable(fill_template ${JUDDER_MANUAL_SOURCES})
target_link_libraries(fill_template PRIVATE judder_commands)

# Further arguments are files that the output depends on.
function(judder_fill template output)
  set(template ${PROJECT_SOURCE_DIR}/src/manual/${template})
  get_filename_component(directory ${output} DIRECTORY)
  add_custom_command(OUTPUT ${output}
                     COMMAND ${CMAKE_COMMAND} -E make_directory ${directory}
                     COMMAND fill_template ${template} ${output}
                     DEPENDS fill_template ${template} ${ARGN}
                     WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} VERBATIM)
endfunction()

set(JUDDER_MAN_PAGE ${PROJECT_BINARY_DIR}/share/man/man1/judder.1)
set(JUDDER_COMPLETION ${PROJECT_BINARY_DIR}/share/bash-completion/completions/judder)
judder_fill(judder.1 ${JUDDER_MAN_PAGE})
judder_fill(judder.bash ${JUDDER_COMPLETION})
add_custom_target(judder_manual ALL DEPENDS ${JUDDER_MAN_PAGE} ${JUDDER_COMPLETION})

# The pages are committed, so that they can be read with no build. The target `reference` copies
# these over them, and a test compares the two.
file(GLOB templates CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src/manual/pages
     src/manual/pages/*.md)
set(pages "")
foreach(name ${templates})
  judder_fill(pages/${name} ${PROJECT_BINARY_DIR}/pages/${name}
              ${PROJECT_SOURCE_DIR}/tests/data/release/surface.txt)
  list(APPEND pages ${PROJECT_BINARY_DIR}/pages/${name})
endforeach()
add_custom_target(judder_pages ALL DEPENDS ${pages})
add_custom_target(reference
                  COMMAND ${CMAKE_COMMAND} -E copy_if_different ${pages}
                          ${PROJECT_SOURCE_DIR}/docs/reference VERBATIM)
add_dependencies(reference judder_pages)
