# Programs that draw with OpenGL, and but for one do not link the client.
find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL GLX)

function(add_drawn name type source)
  if(type STREQUAL "PROGRAM")
    add_executable(drawn_${name} ${source})
  else()
    add_library(drawn_${name} ${type} ${source})
  endif()
  set_target_properties(drawn_${name} PROPERTIES OUTPUT_NAME ${name} PREFIX ""
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_compile_definitions(drawn_${name} PRIVATE _GNU_SOURCE)
  target_compile_options(drawn_${name} PRIVATE -fno-sanitize=all)
  target_link_options(drawn_${name} PRIVATE -fno-sanitize=all LINKER:-z,lazy)
  target_link_libraries(drawn_${name} PRIVATE ${ARGN} Threads::Threads ${CMAKE_DL_LIBS})
endfunction()

add_drawn(glx_swaps PROGRAM glx_swaps.c OpenGL::GLX OpenGL::OpenGL X11)
add_drawn(glx_swaps_bound PROGRAM glx_swaps.c OpenGL::GLX OpenGL::OpenGL X11)
target_compile_options(drawn_glx_swaps_bound PRIVATE -fno-plt)
add_drawn(glx_plugin MODULE glx_swaps.c OpenGL::GLX OpenGL::OpenGL X11)
add_drawn(overlay MODULE overlay.c)
add_drawn(namesakes SHARED namesakes.c)
add_drawn(without_gl PROGRAM without_gl.c drawn_namesakes)
add_drawn(toolkits PROGRAM toolkits.c SDL2 glfw)
add_drawn(egl_scenes PROGRAM egl_scenes.c OpenGL::EGL OpenGL::OpenGL X11)
add_drawn(posing PROGRAM posing.c OpenGL::EGL OpenGL::OpenGL X11)
add_drawn(jpeg_colors PROGRAM jpeg_colors.c turbojpeg)

add_executable(drawn_glx_marked glx_swaps.c)
set_target_properties(drawn_glx_marked PROPERTIES OUTPUT_NAME glx_marked
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_compile_definitions(drawn_glx_marked PRIVATE _GNU_SOURCE MARKED)
target_link_libraries(drawn_glx_marked PRIVATE judder::judder OpenGL::GLX OpenGL::OpenGL X11
                      ${CMAKE_DL_LIBS})
set_target_properties(drawn_glx_swaps_bound drawn_glx_plugin drawn_glx_marked
                      PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
