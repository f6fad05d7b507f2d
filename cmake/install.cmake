# What `make install` and the packages hold. Each installed file finds the others by a relative path.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(staged ${PROJECT_BINARY_DIR}/package)

# ---- The two-file form

file(GLOB_RECURSE inputs CONFIGURE_DEPENDS include/* src/adapters/* src/base/* src/client/*
     src/event/* src/report/* src/unwind/*)
set(two_files ${PROJECT_BINARY_DIR}/share/judder)
add_custom_command(
  OUTPUT ${two_files}/judder.c
  COMMAND ${CMAKE_COMMAND} -DDIRECTORY=${two_files} -DVERSION=${JUDDER_VERSION}
          "-Dclient_common=${client_common}" "-Dclient_posix=${client_posix}"
          "-Dclient_linux=${client_linux}" "-Dclient_unix=${client_unix}"
          "-Dclient_windows=${client_windows}" "-Dclient_no_recorder=${client_no_recorder}"
          -P cmake/amalgamate.cmake
  DEPENDS ${inputs} cmake/amalgamate.cmake LICENSE
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMENT "Writing the two-file form"
  VERBATIM)
add_custom_target(judder_two_files ALL DEPENDS ${two_files}/judder.c)
install(DIRECTORY ${two_files} TYPE DATA)

# ---- The libraries
#
# The adapter for Lua is not among them: it has to be compiled against the host's own Lua.

list(TRANSFORM gpu_adapters PREPEND judder_ OUTPUT_VARIABLE adapter_libraries)
install(TARGETS judder_static judder_shared ${adapter_libraries} EXPORT judder
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
set(compat ${CMAKE_INSTALL_INCLUDEDIR}/judder/compat)
install(TARGETS judder_tracy EXPORT judder INCLUDES DESTINATION ${compat} ${compat}/tracy)
install(DIRECTORY include/judder TYPE INCLUDE)

set(cmake_directory ${CMAKE_INSTALL_LIBDIR}/cmake/judder)
install(EXPORT judder NAMESPACE judder:: FILE judder-targets.cmake DESTINATION ${cmake_directory})
configure_package_config_file(cmake/package/judder-config.cmake.in ${staged}/judder-config.cmake
    INSTALL_DESTINATION ${cmake_directory} PATH_VARS CMAKE_INSTALL_DATADIR NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file(${staged}/judder-config-version.cmake VERSION ${JUDDER_VERSION}
                                 COMPATIBILITY SameMajorVersion)
install(FILES ${staged}/judder-config.cmake ${staged}/judder-config-version.cmake
        DESTINATION ${cmake_directory})

function(judder_install_pkg_config name description requires libs)
  set(cflags ${ARGN})
  file(RELATIVE_PATH up ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX}/.)
  string(REGEX REPLACE "/$" "" up ${up})
  foreach(kind LIBDIR INCLUDEDIR DATADIR)
    file(RELATIVE_PATH ${kind} ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_${kind}})
  endforeach()
  configure_file(cmake/package/judder.pc.in ${staged}/${name}.pc @ONLY)
  install(FILES ${staged}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

# As in CMake, the plain name is the static library, so a program runs wherever Judder is installed.
if(WIN32)
  set(static "-l:libjudder.a -lws2_32")
elseif(APPLE)
  set(static "\${libdir}/libjudder.a")
else()
  set(static "-l:libjudder.a -pthread -lm")
endif()
judder_install_pkg_config(judder "the client, as a static library" "" "${static}")
judder_install_pkg_config(judder-shared "the client, as a shared library" "" -ljudder)
set(needed_by_opencl " -lOpenCL")
foreach(api ${gpu_adapters})
  judder_install_pkg_config(judder-${api} "the adapter of judder_${api}.h" judder
                            "-ljudder_${api}${needed_by_${api}}")
endforeach()
judder_install_pkg_config(judder-tracy "Tracy's interface" judder -ljudder_tracy
    " -I\${includedir}/judder/compat -I\${includedir}/judder/compat/tracy -DTRACY_ENABLE")

# ---- What stands in for Tracy
#
# It lies where CMake looks only if it is told to, and so shadows no real Tracy.

set(tracy_directory ${CMAKE_INSTALL_DATADIR}/judder/tracy)
set(full_tracy_directory ${CMAKE_INSTALL_FULL_DATADIR}/judder/tracy)
file(RELATIVE_PATH from_tracy_to_cmake ${full_tracy_directory} ${CMAKE_INSTALL_FULL_LIBDIR}/cmake/judder)
configure_file(cmake/package/find-judder.cmake.in ${staged}/find-judder.cmake @ONLY)
install(FILES cmake/tracy/CMakeLists.txt cmake/tracy/options.cmake cmake/tracy/TracyConfig.cmake
              cmake/tracy/TracyConfigVersion.cmake ${staged}/find-judder.cmake
        DESTINATION ${tracy_directory})
if(CMAKE_HOST_UNIX)
  file(RELATIVE_PATH to_compat ${full_tracy_directory} ${CMAKE_INSTALL_FULL_INCLUDEDIR}/judder/compat)
  file(CREATE_LINK ${to_compat} ${staged}/public SYMBOLIC)
  install(FILES ${staged}/public DESTINATION ${tracy_directory})
endif()

# ---- The executable and the manual

install(FILES LICENSE README.md CHANGELOG.md CONTRIBUTING.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
if(JUDDER_TOOL)
  # The tarball brings libraries of its own: see scripts/package.
  file(RELATIVE_PATH private ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/judder)
  set_target_properties(judder PROPERTIES INSTALL_RPATH "$ORIGIN/${private}"
                        BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS judder)
  install(FILES ${JUDDER_MAN_PAGE} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${JUDDER_COMPLETION} DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  install(FILES node_modules/preact/LICENSE RENAME preact
          DESTINATION ${CMAKE_INSTALL_DOCDIR}/notices)
endif()

# Debugging information names files from the root of the checkout, and not where that is.
get_directory_property(targets BUILDSYSTEM_TARGETS)
foreach(target ${targets})
  get_target_property(type ${target} TYPE)
  if(NOT MSVC AND type MATCHES "EXECUTABLE|(STATIC|SHARED|MODULE|OBJECT)_LIBRARY")
    target_compile_options(${target} PRIVATE -fdebug-prefix-map=${PROJECT_SOURCE_DIR}/=
                                             -fdebug-prefix-map=${PROJECT_BINARY_DIR}=.)
  endif()
endforeach()
