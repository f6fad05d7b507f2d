# libjudder, static and shared: libc and threads only.

# The part of the lower layers that goes into programs. Its symbols all start with jd_.
set(JUDDER_PORTABLE_SOURCES
    src/base/clock.c
    src/base/error.c
    src/base/flags.c
    src/base/futex.c
    src/base/printer.c
    src/base/table.c
    src/base/units.c
    src/base/utf8.c)
file(GLOB JUDDER_CLIENT_SOURCES CONFIGURE_DEPENDS src/event/*.c src/report/*.c src/client/*.c)

function(judder_add_client target type)
  add_library(${target} ${type} ${JUDDER_PORTABLE_SOURCES} ${JUDDER_CLIENT_SOURCES})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME judder C_VISIBILITY_PRESET hidden
                                             POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/include
                                       PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  target_link_libraries(${target} PUBLIC Threads::Threads m)
endfunction()

judder_add_client(judder_static STATIC)
add_library(judder::judder ALIAS judder_static)

judder_add_client(judder_shared SHARED)
add_library(judder::shared ALIAS judder_shared)
# Editors and clang-tidy need each source once.
set_target_properties(judder_shared PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_compile_definitions(judder_shared PRIVATE JUDDER_SHARED_LIBRARY=true)
# Threads run its destructor when they exit, so it has to outlast the plugin that loaded it.
target_link_options(judder_shared PRIVATE LINKER:-z,nodelete)
