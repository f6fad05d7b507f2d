# The host and the plugin, once for each way of having the library.

add_library(judder_disabled INTERFACE)
target_include_directories(judder_disabled INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(judder_disabled INTERFACE JUDDER_DISABLE)

foreach(linkage static shared disabled)
  add_executable(host_${linkage} host.c)
  target_compile_definitions(host_${linkage} PRIVATE _GNU_SOURCE)
  target_link_libraries(host_${linkage} PRIVATE judder_${linkage} Threads::Threads ${CMAKE_DL_LIBS})
endforeach()

add_executable(reloader reloader.c)
target_compile_definitions(reloader PRIVATE _GNU_SOURCE)
target_link_libraries(reloader PRIVATE judder_disabled ${CMAKE_DL_LIBS})

foreach(linkage static shared)
  foreach(plugin plugin system_plugin)
    add_library(${plugin}_${linkage} MODULE ${plugin}.c)
    target_link_libraries(${plugin}_${linkage} PRIVATE judder_${linkage})
  endforeach()
endforeach()
