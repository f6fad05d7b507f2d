# libjudder_hooks.so, which `judder record` preloads into programs, and libjudder_marks.so, which
# follows it into those that draw. src/hooks/link.h says how they meet.
#
# LD_PRELOAD names it as DIRECTORY/$PLATFORM/libjudder_hooks.so, and glibc's loader puts in the kind
# of processor. So a 32-bit program finds an empty library where it would complain of ours, and
# musl's loader finds none and goes on in silence.

include(GNUInstallDirs)
set(hooks_built ${PROJECT_BINARY_DIR}/hooks)
set(hooks_installed ${CMAKE_INSTALL_LIBDIR}/judder)
file(RELATIVE_PATH from_executable ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/judder)
set_property(SOURCE src/record/linux/hooks.c APPEND PROPERTY COMPILE_DEFINITIONS
             INSTALLED_HOOKS="${from_executable}")

if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  set(platforms x86_64 haswell xeon_phi)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  set(platforms aarch64)
else()
  return()
endif()

function(judder_add_preloaded target directory)
  add_library(${target} MODULE ${ARGN})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME judder_hooks C_VISIBILITY_PRESET hidden
                        LIBRARY_OUTPUT_DIRECTORY ${hooks_built}/${directory})
  target_compile_options(${target} PRIVATE -fno-sanitize=all)
  target_link_options(${target} PRIVATE -fno-sanitize=all)
  add_dependencies(judder ${target})
  install(TARGETS ${target} DESTINATION ${hooks_installed}/${directory})
endfunction()

file(GLOB hooks_sources CONFIGURE_DEPENDS src/hooks/imports/*.c src/hooks/imports/linux/*.c
     src/hooks/files/linux/*.c src/hooks/linux/*.c)
judder_add_preloaded(judder_hooks . ${hooks_sources})
target_include_directories(judder_hooks PRIVATE include src)
judder_show_system(judder_hooks)
# In every kind of build the wrappers end in jumps, keep the names that they are given, and pass on
# the null pointers that the headers rule out and the kernel only refuses.
target_compile_options(judder_hooks PRIVATE -O2 -fno-lto -U_FORTIFY_SOURCE
                       -fasynchronous-unwind-tables -fno-delete-null-pointer-checks)
# Binding a symbol late takes more stack than a signal handler may have.
target_link_options(judder_hooks PRIVATE LINKER:-z,now,-z,initfirst,-Bsymbolic-functions)
# Linked with libc.so, it would ask for this system's versions of symbols, and a program that brings
# an older glibc would not start. That has some of the symbols in these two, which need libc.so.6.
target_link_options(judder_hooks PRIVATE -nodefaultlibs LINKER:--no-as-needed)
target_link_libraries(judder_hooks PRIVATE -l:libdl.so.2 -l:libpthread.so.0 c_nonshared gcc)

file(GLOB_RECURSE marks_sources CONFIGURE_DEPENDS src/hooks/marks/*.c src/hooks/memory/*.c
     src/hooks/opengl/*.c)
list(APPEND marks_sources src/hooks/imports/functions.c src/hooks/linux/next.c src/adapters/opengl.c)
set(marks_client ${client_common} ${client_system})
list(REMOVE_ITEM marks_client src/client/host.c src/client/os/elf_jumps.c)
add_library(judder_marks_client OBJECT ${marks_client})
set_target_properties(judder_marks_client PROPERTIES EXPORT_COMPILE_COMMANDS OFF
                      POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_include_directories(judder_marks_client PUBLIC src include)
target_compile_definitions(judder_marks_client PRIVATE JUDDER_SHARED_LIBRARY=true)
target_compile_options(judder_marks_client PRIVATE -fno-sanitize=all)
# The wrappers of the allocator tell this library's own calls by where they return to.
target_compile_options(judder_marks_client PUBLIC -O2 -fno-optimize-sibling-calls)
# LeakSanitizer excuses the loader's blocks by the caller of malloc(), so an idle wrapper has to jump.
set_source_files_properties(src/hooks/memory/linux/heap.c PROPERTIES
                            COMPILE_OPTIONS -foptimize-sibling-calls)

judder_add_preloaded(judder_marks . ${marks_sources})
judder_show_system(judder_marks)
set(marks_exports ${PROJECT_SOURCE_DIR}/src/hooks/marks/exports.map)
set_target_properties(judder_marks PROPERTIES OUTPUT_NAME judder_marks LINK_DEPENDS ${marks_exports})
target_link_libraries(judder_marks PRIVATE judder_marks_client Threads::Threads m)
target_link_options(judder_marks PRIVATE LINKER:-z,now,-z,nodelete,-z,defs,--version-script=${marks_exports})

# The same library is a Vulkan layer. The loader takes hooks/ for one more of XDG_CONFIG_DIRS.
if(TARGET judder_vulkan)
  file(GLOB layer_sources CONFIGURE_DEPENDS src/hooks/vulkan/linux/*.c src/adapters/vulkan*.c)
  target_sources(judder_marks PRIVATE ${layer_sources})
  judder_show_system(judder_marks)
  target_include_directories(judder_marks SYSTEM PRIVATE ${JUDDER_VULKAN_HEADERS})
  configure_file(src/hooks/vulkan/judder.json ${hooks_built}/vulkan/implicit_layer.d/judder.json
                 COPYONLY)
  install(DIRECTORY ${hooks_built}/vulkan DESTINATION ${hooks_installed})
endif()

foreach(platform ${platforms})
  file(MAKE_DIRECTORY ${hooks_built}/${platform})
  foreach(library libjudder_hooks.so libjudder_marks.so)
    file(CREATE_LINK ../${library} ${hooks_built}/${platform}/${library} SYMBOLIC)
  endforeach()
  install(DIRECTORY ${hooks_built}/${platform} DESTINATION ${hooks_installed})
endforeach()

if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  set(versions ${PROJECT_SOURCE_DIR}/src/hooks/linux/x86_64.map)
  target_link_options(judder_hooks PRIVATE LINKER:--version-script=${versions})
  set_target_properties(judder_hooks PROPERTIES LINK_DEPENDS ${versions})

  # It needs no 32-bit headers or libraries.
  file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/no_hooks.c CONTENT "typedef int nothing;\n")
  judder_add_preloaded(judder_no_hooks i686 ${PROJECT_BINARY_DIR}/no_hooks.c)
  set_target_properties(judder_no_hooks PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_compile_options(judder_no_hooks PRIVATE -m32)
  target_link_options(judder_no_hooks PRIVATE -m32 -nostdlib)
  file(MAKE_DIRECTORY ${hooks_built}/i686)
  file(CREATE_LINK libjudder_hooks.so ${hooks_built}/i686/libjudder_marks.so SYMBOLIC)
  install(FILES ${hooks_built}/i686/libjudder_marks.so DESTINATION ${hooks_installed}/i686)
endif()
