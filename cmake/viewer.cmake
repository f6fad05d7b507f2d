# The viewer: bundled by esbuild, and turned into the C file named by JUDDER_VIEWER_SOURCE.

find_program(JUDDER_ESBUILD esbuild HINTS ${PROJECT_SOURCE_DIR}/node_modules/.bin)
if(NOT JUDDER_ESBUILD OR NOT EXISTS ${PROJECT_SOURCE_DIR}/node_modules/preact)
  message(FATAL_ERROR "The viewer needs its packages: run 'npm ci' in ${PROJECT_SOURCE_DIR}")
endif()

set(bundle ${PROJECT_BINARY_DIR}/viewer)
set(JUDDER_VIEWER_SOURCE ${bundle}/embedded.c)
file(GLOB_RECURSE viewer_sources CONFIGURE_DEPENDS viewer/*.ts viewer/*.tsx viewer/*.css
     viewer/*.html viewer/*.svg)
add_custom_command(
  OUTPUT ${JUDDER_VIEWER_SOURCE}
  COMMAND ${JUDDER_ESBUILD} viewer=viewer/main.tsx viewer=viewer/style.css --outdir=${bundle}
          --bundle --minify --format=esm --target=es2022 --log-level=warning
  COMMAND ${CMAKE_COMMAND} -P cmake/embed.cmake ${JUDDER_VIEWER_SOURCE}
          viewer/index.html viewer/icon.svg ${bundle}/viewer.css ${bundle}/viewer.js
  DEPENDS ${viewer_sources} cmake/embed.cmake package-lock.json tsconfig.json
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMENT "Bundling the viewer"
  VERBATIM)
