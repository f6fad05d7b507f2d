# The benchmark of the page: viewer.ts, bundled for Node as viewer.mjs.

set(viewer_bench ${CMAKE_CURRENT_BINARY_DIR}/viewer.mjs)
add_custom_command(
  OUTPUT ${viewer_bench}
  # Playwright finds its own files at run time, so it stays where npm put it.
  COMMAND ${JUDDER_ESBUILD} bench/viewer.ts --outfile=${viewer_bench} --bundle --platform=node
          --format=esm --target=node18 --log-level=warning
          --alias:playwright-core=${PROJECT_SOURCE_DIR}/node_modules/playwright-core/index.mjs
          --external:${PROJECT_SOURCE_DIR}/node_modules/*
  DEPENDS ${CMAKE_CURRENT_LIST_DIR}/viewer.ts ${PROJECT_SOURCE_DIR}/package-lock.json
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMENT "Bundling the viewer's benchmark"
  VERBATIM)
add_custom_target(bench_viewer ALL DEPENDS ${viewer_bench})
