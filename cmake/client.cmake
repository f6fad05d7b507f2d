# libjudder, static and shared: libc and threads only.

# With the part of the lower layers that goes into programs. Its symbols all start with jd_.
file(GLOB client_common CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     src/event/*.c src/report/*.c src/client/*.c src/client/capture/*.c src/client/memory/*.c
     src/client/stacks/*.c src/client/statistics/*.c src/client/tags/*.c src/client/os/pages.c)
list(PREPEND client_common
    src/base/address.c
    src/base/clock.c
    src/base/error.c
    src/base/flags.c
    src/base/printer.c
    src/base/sink.c
    src/base/table.c
    src/base/units.c
    src/base/utf8.c)
set(client_posix src/base/os/posix.c src/client/os/posix.c src/client/os/posix_io.c)
set(client_linux src/base/os/linux.c src/client/os/linux_segment.c src/client/os/linux_threads.c
                 src/client/os/linux_mappings.c src/client/os/linux_run.c src/client/os/elf.c
                 src/client/os/elf_departures.c src/client/os/elf_imports.c
                 src/client/os/elf_jumps.c src/client/os/linux_sparse_file.c
                 src/client/os/linux_signal_frames.c)
file(GLOB own_stacks CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     src/client/stacks/linux/*.c src/unwind/*.c)
list(APPEND client_linux ${own_stacks})
set(client_unix src/base/os/unix.c src/client/os/unix.c)
set(client_windows src/base/os/windows.c src/client/os/windows.c src/client/os/windows_io.c)
set(client_no_recorder src/client/os/no_recorder.c)

# "unix" is any other POSIX system, such as macOS. The tests ask for its files on Linux.
if(WIN32)
  set(client_system ${client_windows} ${client_no_recorder})
elseif(CMAKE_SYSTEM_NAME MATCHES "Linux|Android" AND NOT JUDDER_SYSTEM STREQUAL "unix")
  set(client_system ${client_posix} ${client_linux})
else()
  set(client_system ${client_posix} ${client_unix} ${client_no_recorder})
  if(JUDDER_SYSTEM STREQUAL "unix" AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
    list(APPEND client_system ${own_stacks})
  endif()
endif()

# Shows POSIX and GNU to those of the sources that lie in a folder for a system. The others see ISO C
# alone, so a call such as strsep() does not compile there.
function(judder_show_system target)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    string(REPLACE "${PROJECT_SOURCE_DIR}/" "" path "${source}")
    if(path MATCHES "^src/(.*/)?(os|linux|posix|windows)/")
      set_source_files_properties(${source} PROPERTIES COMPILE_DEFINITIONS _GNU_SOURCE)
    endif()
  endforeach()
endfunction()

# A library that programs link as judder::NAME.
function(judder_add_library target name type)
  add_library(${target} ${type} ${ARGN})
  add_library(judder::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON)
  if(NOT JUDDER_IS_TOP_LEVEL)
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON FOLDER Judder)
    # A project may define it for all of its directories.
    target_compile_options(${target} PRIVATE -UJUDDER_DISABLE)
  endif()
endfunction()

function(judder_add_client target name type)
  judder_add_library(${target} ${name} ${type} ${client_common} ${client_system})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME judder C_VISIBILITY_PRESET hidden)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_include_directories(${target} BEFORE PRIVATE ${PROJECT_SOURCE_DIR}/src)
  judder_show_system(${target})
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

judder_add_client(judder_static judder STATIC)

judder_add_client(judder_shared shared SHARED)
set_target_properties(judder_shared PROPERTIES VERSION ${JUDDER_VERSION}
                                               SOVERSION ${JUDDER_VERSION_MAJOR})
# Editors and clang-tidy need each source once.
set_target_properties(judder_shared PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_compile_definitions(judder_shared PRIVATE JUDDER_SHARED_LIBRARY=true)
# Threads run its destructor when they exit, so it has to outlast the plugin that loaded it.
if(NOT WIN32 AND NOT APPLE)
  target_link_options(judder_shared PRIVATE LINKER:-z,nodelete)
elseif(MSVC) # whose import library would have the name of the static one
  set_target_properties(judder_shared PROPERTIES ARCHIVE_OUTPUT_NAME judder_dll)
endif()
