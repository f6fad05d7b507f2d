# libjudder, static and shared: libc and threads only.

# The part of the lower layers that goes into programs. Its symbols all start with jd_.
set(JUDDER_PORTABLE_SOURCES
    src/base/address.c
    src/base/clock.c
    src/base/error.c
    src/base/flags.c
    src/base/printer.c
    src/base/table.c
    src/base/units.c
    src/base/utf8.c)
file(GLOB JUDDER_CLIENT_SOURCES CONFIGURE_DEPENDS src/event/*.c src/report/*.c src/client/*.c)

# "unix" is any other POSIX system, such as macOS. It builds on Linux too, which is how it is tested.
if(WIN32)
  set(system windows)
elseif(CMAKE_SYSTEM_NAME MATCHES "Linux|Android")
  set(system linux)
else()
  set(system unix)
endif()
set(JUDDER_SYSTEM ${system} CACHE STRING "Which of the client's system files: linux, unix or windows")
set(posix base/os/posix.c client/os/posix.c client/os/posix_io.c)
set(for_linux ${posix} base/os/linux.c client/os/linux_segment.c client/os/linux_threads.c
              client/os/elf.c)
set(for_unix ${posix} base/os/unix.c client/os/unix.c client/os/no_recorder.c)
set(for_windows base/os/windows.c client/os/windows.c client/os/windows_io.c
                client/os/no_recorder.c)
list(TRANSFORM for_${JUDDER_SYSTEM} PREPEND src/ OUTPUT_VARIABLE JUDDER_SYSTEM_SOURCES)

function(judder_add_client target type)
  add_library(${target} ${type} ${JUDDER_PORTABLE_SOURCES} ${JUDDER_CLIENT_SOURCES}
                                ${JUDDER_SYSTEM_SOURCES} src/client/os/pages.c)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME judder C_VISIBILITY_PRESET hidden
                                             POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/include
                                       PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  if(WIN32)
    target_link_libraries(${target} PUBLIC ws2_32)
  else()
    target_link_libraries(${target} PUBLIC Threads::Threads m)
  endif()
  if(MINGW) # its isfinite() converts a double in a branch that is not taken
    target_compile_options(${target} PRIVATE -Wno-float-conversion)
  endif()
  if(MSVC)
    target_compile_options(${target} PRIVATE /experimental:c11atomics /Zc:preprocessor)
  endif()
endfunction()

judder_add_client(judder_static STATIC)
add_library(judder::judder ALIAS judder_static)

judder_add_client(judder_shared SHARED)
add_library(judder::shared ALIAS judder_shared)
# Editors and clang-tidy need each source once.
set_target_properties(judder_shared PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_compile_definitions(judder_shared PRIVATE JUDDER_SHARED_LIBRARY=true)
# Threads run its destructor when they exit, so it has to outlast the plugin that loaded it.
if(NOT WIN32 AND NOT APPLE)
  target_link_options(judder_shared PRIVATE LINKER:-z,nodelete)
elseif(MSVC) # whose import library would have the name of the static one
  set_target_properties(judder_shared PROPERTIES ARCHIVE_OUTPUT_NAME judder_dll)
endif()
