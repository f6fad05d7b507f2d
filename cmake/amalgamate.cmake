# Writes the two-file form of the client, and one C file for each adapter, into DIRECTORY.
#
#   cmake -DDIRECTORY=... -DVERSION=... -Dclient_common=... (and so on) -P cmake/amalgamate.cmake
#
# It runs in the root of the checkout, and the lists are those of cmake/client.cmake. Nothing is
# renamed, so static names have to be unique within the client, and within each adapter.
cmake_minimum_required(VERSION 3.16)

set(HEADERS_BESIDE coroutine lockable pthread vulkan opengl opencl lua)
set(RULE "// ================================================================================================")

function(titled out title text)
  string(REGEX REPLACE "\n\n\n+" "\n\n" text "${text}")
  string(STRIP "${text}" text)
  set(${out} "\n${RULE}\n// ${title}\n${RULE}\n\n${text}\n" PARENT_SCOPE)
endfunction()

# A public header, with those that it includes in their places. Adds to `seen`.
function(expand_public out name)
  file(READ include/judder/${name} text)
  while(text MATCHES "#include \"([^\"]+)\"\n")
    set(line "${CMAKE_MATCH_0}")
    set(included ${CMAKE_MATCH_1})
    set(part "")
    if(NOT included IN_LIST seen)
      list(APPEND seen ${included})
      expand_public(part ${included})
      titled(part ${included} "${part}")
      string(APPEND part "// The end of ${included}\n")
    endif()
    string(REPLACE "${line}" "${part}" text "${text}")
  endwhile()
  set(seen ${seen} PARENT_SCOPE)
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

# A private file without its includes of our own headers. Those that are not in `seen` are added to
# `headers`, each after those that it needs, and what they take from the system to `includes`.
function(read_private out path)
  file(READ ${path} text)
  get_filename_component(directory ${path} DIRECTORY)
  string(REGEX MATCHALL "#include \"[^\"]+" lines "${text}")
  foreach(line ${lines})
    string(REPLACE "#include \"" "" name "${line}")
    set(header src/${name})
    if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${directory}/${name})
      set(header ${directory}/${name})
    endif()
    if(NOT header IN_LIST seen)
      list(APPEND seen ${header})
      read_private(part ${header})
      if(NOT part MATCHES "\n#(if|ifdef) [^\n]*\n#include") # or else they stay where they are
        string(REGEX MATCHALL "#include <[^\n]+" system "${part}")
        list(APPEND includes ${system})
        string(REGEX REPLACE "#include <[^\n]+\n" "" part "${part}")
      endif()
      titled(part ${header} "${part}")
      string(APPEND headers "${part}")
    endif()
  endforeach()
  string(REGEX REPLACE "#include (\"|<judder/)[^\n]+\n" "" text "${text}")
  foreach(variable seen headers includes)
    set(${variable} "${${variable}}" PARENT_SCOPE)
  endforeach()
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

# Source files, after the headers that are new with them. Adds to `seen`.
function(join_sources out)
  set(sources "")
  foreach(path ${ARGN})
    read_private(part ${path})
    titled(part ${path} "${part}")
    string(APPEND sources "${part}")
  endforeach()
  list(REMOVE_DUPLICATES includes)
  list(SORT includes)
  list(JOIN includes "\n" text)
  if(headers AND HIDES)
    set(pragma "\n#if defined(__GNUC__) && !defined(_WIN32)\n#pragma GCC visibility")
    set(headers "${pragma} push(hidden)\n#endif\n${headers}${pragma} pop\n#endif\n")
  endif()
  set(seen ${seen} PARENT_SCOPE)
  set(${out} "${text}\n${headers}${sources}" PARENT_SCOPE)
endfunction()

# What one system's sources have brought is still new to those of the next.
function(join_apart out)
  join_sources(text ${ARGN})
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

function(write name purpose text)
  string(REGEX REPLACE "\n\n\n+" "\n\n" text "${text}")
  file(WRITE ${DIRECTORY}/${name} "// Judder ${VERSION}: ${purpose}
// Generated from Judder's sources. The MIT licence at the top of judder.h applies.
${text}")
endfunction()

# ---- The headers

file(READ LICENSE licence)
string(REGEX REPLACE "([^\n]*)\n" "// \\1\n" licence "${licence}")
string(REPLACE "// \n" "//\n" licence "${licence}")
set(seen "")
expand_public(header judder.h)
write(judder.h "the client's API. Compile judder.c with your program." "//\n${licence}\n${header}")
foreach(name ${HEADERS_BESIDE})
  file(READ include/judder/judder_${name}.h header)
  write(judder_${name}.h "an optional header, to lie beside judder.h." "\n${header}")
endforeach()

# ---- The adapters

set(SETTING_UP [[
// What comes of joining files: a local name in one may be a static name in another, and the inline
// functions of a header are not all used.
#ifdef __GNUC__
#pragma GCC diagnostic ignored "-Wshadow"
#pragma GCC diagnostic ignored "-Wunused-function"
#endif
]])
# One line, in place of thousands of errors.
set(IF_ENABLED [[
#if defined(__cplusplus) && !defined(JUDDER_DISABLE)
#error "This file is C. Compile it with a C compiler or with -x c; its header serves C++ too."
#elif !defined(JUDDER_DISABLE)
]])
set(GNU_SOURCE "#ifndef _GNU_SOURCE\n#define _GNU_SOURCE\n#endif\n")
set(before_lua "${GNU_SOURCE}")
set(before_opencl "#ifndef CL_TARGET_OPENCL_VERSION\n#define CL_TARGET_OPENCL_VERSION 120\n#endif\n")

foreach(api Vulkan OpenGL OpenCL Lua)
  string(TOLOWER ${api} name)
  file(GLOB paths RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} src/adapters/${name}*.c
       src/adapters/${name}/*.c src/adapters/${name}/os/*.c)
  join_apart(sources ${paths})
  write(judder_${name}.c "the adapter for ${api}. Compile it as C11, against your ${api} headers." "
${before_${name}}
#include \"judder_${name}.h\"

${IF_ENABLED}
${SETTING_UP}
${sources}
#endif // JUDDER_DISABLE
")
endforeach()

# ---- The client

# What its headers declare is hidden, as in the libraries. Otherwise a plugin's copy could call
# into that of its host.
set(HIDES ON)
set(seen "")
join_sources(common ${client_common})
join_apart(on_windows ${client_windows})
join_apart(on_no_recorder ${client_no_recorder})
join_sources(on_posix ${client_posix})
join_apart(on_linux ${client_linux})
join_apart(on_unix ${client_unix})

write(judder.c "the client. Compile it as C11, in a unit of its own, with any or no options." "//
// Link with -pthread -lm, or on Windows with ws2_32. Under JUDDER_DISABLE it compiles to nothing.
// The private headers come first, then the portable sources, then those of each system.

${GNU_SOURCE}
#if defined(_WIN32) && !defined(WIN32_LEAN_AND_MEAN)
#define WIN32_LEAN_AND_MEAN
#endif

#include \"judder.h\"

${IF_ENABLED}
${SETTING_UP}
${common}
#ifdef _WIN32

${on_windows}
#else // POSIX

${on_posix}
#ifdef __linux__

${on_linux}
#else // another POSIX system

${on_unix}
#endif // __linux__
#endif // _WIN32

#ifndef __linux__

${on_no_recorder}
#endif // __linux__
#endif // JUDDER_DISABLE
")
