# The client for other systems, each where its compiler is installed. process/ports runs them.
if(JUDDER_SANITIZE)
  return()
endif()
include(ExternalProject)

function(add_port name compiler setting)
  find_program(JUDDER_COMPILER_FOR_${name} ${compiler})
  if(JUDDER_COMPILER_FOR_${name})
    ExternalProject_Add(port_${name} SOURCE_DIR ${CMAKE_CURRENT_SOURCE_DIR}/project
        BINARY_DIR ${CMAKE_CURRENT_BINARY_DIR}/${name} PREFIX steps/${name}
        BUILD_ALWAYS ON INSTALL_COMMAND ""
        CMAKE_ARGS ${setting} --log-level=WARNING -DCMAKE_BUILD_TYPE=MinSizeRel
                   -DJUDDER_WERROR=${JUDDER_WERROR})
  endif()
endfunction()

set(toolchain -DCMAKE_TOOLCHAIN_FILE=${PROJECT_SOURCE_DIR}/cmake/toolchains)
add_port(windows x86_64-w64-mingw32-gcc ${toolchain}/windows.cmake)
add_port(arm64 aarch64-linux-gnu-gcc ${toolchain}/arm64.cmake)
add_port(unix cc -DJUDDER_SYSTEM=unix)
