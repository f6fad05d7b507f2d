# Programs with no marks and no graphics, for --frames-at, file calls and dlopen(). They all lie in
# one directory, which the tests copy from.
function(finish_calling target search_path)
  set(directory ${PROJECT_BINARY_DIR}/tests/calling)
  set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "${search_path}"
                        RUNTIME_OUTPUT_DIRECTORY ${directory} LIBRARY_OUTPUT_DIRECTORY ${directory})
  target_include_directories(${target} PRIVATE .. ${PROJECT_SOURCE_DIR}/include)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE JUDDER_DISABLE)
  target_compile_options(${target} PRIVATE -O2 -fno-sanitize=all)
  target_link_options(${target} PRIVATE -fno-sanitize=all ${ARGN})
  target_link_libraries(${target} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
endfunction()

add_library(callee SHARED callee.c)
finish_calling(callee "")
add_library(late_caller MODULE late_caller.c)
finish_calling(late_caller "" LINKER:-z,lazy)
target_link_libraries(late_caller PRIVATE callee)

# It binds its imports in each of the ways that there are.
foreach(binding lazy now fixed)
  add_executable(caller_${binding} caller.c)
  finish_calling(caller_${binding} $ORIGIN)
  target_link_libraries(caller_${binding} PRIVATE callee)
endforeach()
target_link_options(caller_lazy PRIVATE LINKER:-z,lazy)
target_link_options(caller_now PRIVATE LINKER:-z,now)
target_compile_options(caller_now PRIVATE -fno-plt)
target_link_options(caller_fixed PRIVATE -no-pie)
target_compile_options(caller_fixed PRIVATE -fno-pie)

add_executable(paced paced.c)
finish_calling(paced "")
target_compile_options(paced PRIVATE -g)

add_executable(filing filing.c streams.cpp)
finish_calling(filing "")

add_executable(loading loading.c)
finish_calling(loading $ORIGIN/of_program LINKER:--enable-new-dtags)
foreach(name plain with_runpath with_rpath needy)
  add_library(opener_${name} SHARED opener.c)
endforeach()
finish_calling(opener_plain "")
finish_calling(opener_with_runpath $ORIGIN/of_library LINKER:--enable-new-dtags)
finish_calling(opener_with_rpath $ORIGIN/of_library LINKER:--disable-new-dtags)
finish_calling(opener_needy "" LINKER:--no-as-needed)
target_link_libraries(opener_needy PRIVATE opener_plain)

add_custom_target(calling_programs)
get_directory_property(targets BUILDSYSTEM_TARGETS)
list(REMOVE_ITEM targets calling_programs)
add_dependencies(calling_programs ${targets})
