# A judder and a program with the kind of event that CONTRIBUTING.md adds. Only the new file and
# the edited ones are compiled. The rest comes from the libraries as they are.

set(tree ${CMAKE_CURRENT_BINARY_DIR}/tree)
set(sources ${tree}/src/features/pages/pages.c ${tree}/src/features/features.c)
file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/judder/*.h)
add_custom_command(
  OUTPUT ${sources} ${tree}/include/judder/judder.h ${tree}/program.c
  COMMAND ${JUDDER_NODE} ${CMAKE_CURRENT_SOURCE_DIR}/follow.mjs ${tree}
  DEPENDS follow.mjs ${PROJECT_SOURCE_DIR}/CONTRIBUTING.md ${headers}
          ${PROJECT_SOURCE_DIR}/src/features/features.c
  VERBATIM)
add_custom_target(recipe_tree DEPENDS ${sources})

add_executable(judder_with_pages ${PROJECT_SOURCE_DIR}/src/cli/main.c ${sources})
target_link_libraries(judder_with_pages PRIVATE judder_commands)

add_executable(page_loads ${tree}/program.c)
target_include_directories(page_loads BEFORE PRIVATE ${tree}/include)
target_link_libraries(page_loads PRIVATE judder::judder)

foreach(target judder_with_pages page_loads)
  add_dependencies(${target} recipe_tree)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests
                        EXPORT_COMPILE_COMMANDS OFF)
endforeach()
# The executable looks for its hook library beside itself.
file(CREATE_LINK ../hooks ${PROJECT_BINARY_DIR}/tests/hooks SYMBOLIC)
