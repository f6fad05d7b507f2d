cmake_minimum_required(VERSION 3.16)
project(judder VERSION 0.1.0 LANGUAGES C)

# Inside another project only the client is built, and that needs nothing but a C compiler.
string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" JUDDER_IS_TOP_LEVEL)
option(JUDDER_TOOL "Build the judder executable and the examples" ${JUDDER_IS_TOP_LEVEL})
option(JUDDER_TESTS "Build the tests" OFF)
option(JUDDER_BENCH "Build the benchmarks" OFF)
option(JUDDER_WERROR "Make warnings errors" OFF)
set(JUDDER_SANITIZE "" CACHE STRING "The value for -fsanitize=, if any")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
if(JUDDER_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
  endif()
endif()

if(NOT MSVC)
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion
                      $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes>
                      $<$<BOOL:${JUDDER_WERROR}>:-Werror>
                      # Traces name source files, and should not depend on where the checkout is.
                      -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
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
if(JUDDER_TOOL)
  include(cmake/tool.cmake)
  add_subdirectory(examples)
endif()
if(JUDDER_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(JUDDER_BENCH)
  add_subdirectory(bench)
endif()
