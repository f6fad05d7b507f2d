# The C code for src/formats/perfetto.proto. It is made while configuring, since the linters need its
# header and build nothing.

pkg_check_modules(JUDDER_PROTOBUF REQUIRED IMPORTED_TARGET libprotobuf-c)
find_program(JUDDER_PROTOC_C protoc-c REQUIRED)

set(proto ${PROJECT_SOURCE_DIR}/src/formats/perfetto.proto)
set(generated ${PROJECT_BINARY_DIR}/generated)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${proto})
if(${proto} IS_NEWER_THAN ${generated}/perfetto.pb-c.c)
  file(MAKE_DIRECTORY ${generated})
  execute_process(COMMAND ${JUDDER_PROTOC_C} --c_out=${generated} perfetto.proto
                  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/src/formats RESULT_VARIABLE failure)
  if(failure)
    message(FATAL_ERROR "protoc-c cannot compile ${proto}")
  endif()
endif()

add_library(judder_perfetto STATIC ${generated}/perfetto.pb-c.c)
target_include_directories(judder_perfetto SYSTEM PUBLIC ${generated})
target_link_libraries(judder_perfetto PUBLIC PkgConfig::JUDDER_PROTOBUF)
