# unit/      cmocka tests of single modules
# programs/  instrumented programs, which the tests below record
# process/   Node tests that run judder and those programs as real processes
# browser/   Node tests that drive the viewer in Chromium
# fuzz/      the fuzz targets, which replay their inputs in data/fuzz
# install/   the packages, and each way of adding the client to a project
# recipe/    the example "Add a kind of event" of CONTRIBUTING.md, which process/new-kind runs
# ports/     the client, built for other systems
#
# The directory's name is the CTest label: ctest --test-dir build -L process

enable_language(CXX)
set(CMAKE_CXX_STANDARD 11)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

# Instrumented code compiles in half the time so. The programs below keep the usual flags.
if(JUDDER_SANITIZE)
  foreach(target judder_commands judder_core judder_server judder_shared judder_static)
    target_compile_options(${target} PRIVATE -O1 -g1)
  endforeach()
endif()

file(GLOB programs CONFIGURE_DEPENDS programs/*.c programs/*.cpp)
foreach(source ${programs})
  get_filename_component(name ${source} NAME_WE)
  add_executable(program_${name} ${source})
  set_target_properties(program_${name} PROPERTIES OUTPUT_NAME ${name})
  target_compile_definitions(program_${name} PRIVATE _GNU_SOURCE)
  target_link_libraries(program_${name} PRIVATE judder::judder ${CMAKE_DL_LIBS})
endforeach()
# It aims its stray writes by the segment's layout.
target_include_directories(program_unruly PRIVATE ${PROJECT_SOURCE_DIR}/src)

add_executable(program_release_1_0 data/release/1.0/program.c)
set_target_properties(program_release_1_0 PROPERTIES OUTPUT_NAME release_1_0)
target_link_libraries(program_release_1_0 PRIVATE judder::shared)

add_subdirectory(programs/plugins plugins)
add_subdirectory(programs/nvml nvml)
add_subdirectory(programs/lua lua)
add_subdirectory(programs/sampled sampled)
add_subdirectory(programs/unwound unwound)
add_subdirectory(programs/hooked hooked_programs)
add_subdirectory(programs/vulkan vulkan)
add_subdirectory(programs/drawn drawn)
add_subdirectory(programs/calling calling_programs)
add_subdirectory(programs/allocating allocating)
add_subdirectory(programs/tracy tracy)
add_subdirectory(programs/fibers fiber_programs)
add_subdirectory(browser)
add_subdirectory(drivers)
add_subdirectory(fuzz)
add_subdirectory(ports)

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/unit/CMakeLists.txt)
  add_subdirectory(unit)
endif()

find_program(JUDDER_NODE node REQUIRED)
add_subdirectory(recipe)
set(labels process browser)
if(NOT JUDDER_SANITIZE) # with which other projects could not link the libraries
  list(APPEND labels install)
  # For the linter, which needs its flags.
  add_library(install_adapters OBJECT EXCLUDE_FROM_ALL install/adapters.c)
  target_link_libraries(install_adapters PRIVATE judder::lua)
endif()
foreach(label ${labels})
  file(GLOB scripts CONFIGURE_DEPENDS ${label}/*.test.mjs)
  foreach(script ${scripts})
    get_filename_component(name ${script} NAME_WE)
    add_test(NAME ${label}/${name} COMMAND ${JUDDER_NODE} --test-reporter=spec ${script}
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    # The limit is for hangs. A busy machine can make a file take ten times as long as usual.
    set_tests_properties(${label}/${name} PROPERTIES LABELS ${label} TIMEOUT 900
        ENVIRONMENT "JUDDER_BUILD=${PROJECT_BINARY_DIR};JUDDER_SANITIZE=${JUDDER_SANITIZE}")
  endforeach()
endforeach()

# CTest starts the costliest first, so that none of the long ones is left to run alone at the end.
foreach(name install/install browser/panels browser/timeline process/symbols install/guide)
  if(TEST ${name})
    set_property(TEST ${name} PROPERTY COST 30)
  endif()
endforeach()

# Those in which threads of the client, the recorder or the server meet. They are worth the time that
# they take under ThreadSanitizer.
foreach(name attach contexts family fibers frequency live locks memory plain-file remote ring scale scripts
             statistics systems threads view)
  set_property(TEST process/${name} APPEND PROPERTY LABELS threads)
endforeach()
