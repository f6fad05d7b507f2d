cmake_minimum_required(VERSION 3.16)
# With a VERSION here, a project that adds this one and has none would take it for its own.
project(judder LANGUAGES C)

file(STRINGS include/judder/judder_base.h version REGEX "^#define JUDDER_VERSION_(MAJOR|MINOR|PATCH) ")
string(REGEX MATCHALL "[0-9]+" version "${version}")
list(GET version 0 JUDDER_VERSION_MAJOR)
list(JOIN version . JUDDER_VERSION)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/judder/judder_base.h)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)

# Inside another project there is only the client, which needs nothing but a C compiler. It brings
# no options and no install rules, and builds only what that project links.
string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" JUDDER_IS_TOP_LEVEL)
if(JUDDER_IS_TOP_LEVEL)
  option(JUDDER_TOOL "Build the judder executable and the examples" ON)
  option(JUDDER_TESTS "Build the tests" OFF)
  option(JUDDER_ASSERTS "Check invariants at run time" ${JUDDER_TESTS})
  option(JUDDER_BENCH "Build the benchmarks" OFF)
  option(JUDDER_WERROR "Make warnings errors" OFF)
  set(JUDDER_SANITIZE "" CACHE STRING "The value for -fsanitize=, if any")
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
  endif()
endif()

if(NOT MSVC AND (JUDDER_IS_TOP_LEVEL OR JUDDER_WERROR))
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion
                      $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes>
                      $<$<BOOL:${JUDDER_WERROR}>:-Werror>
                      # Traces name source files, and should not depend on where the checkout is.
                      -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
endif()
if(JUDDER_IS_TOP_LEVEL AND JUDDER_ASSERTS)
  add_compile_definitions(JUDDER_ASSERTS)
endif()
if(JUDDER_SANITIZE)
  add_compile_options(-fsanitize=${JUDDER_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${JUDDER_SANITIZE})
endif()

set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)

include(cmake/client.cmake)
include(cmake/gpu_adapters.cmake)
include(cmake/lua.cmake)
include(cmake/tracy.cmake)
if(NOT JUDDER_IS_TOP_LEVEL)
  return()
endif()

if(JUDDER_TOOL)
  include(cmake/tool.cmake)
  include(cmake/hooks.cmake)
  add_subdirectory(examples)
endif()
include(cmake/install.cmake)
if(JUDDER_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(JUDDER_TESTS OR JUDDER_BENCH)
  add_subdirectory(tests/programs/stalls stalls)
endif()
if(JUDDER_BENCH)
  add_subdirectory(bench)
endif()
