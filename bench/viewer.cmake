# The benchmarks of the page: viewer.ts and live.ts, bundled for Node.

set(viewer_bench ${CMAKE_CURRENT_BINARY_DIR}/viewer.mjs ${CMAKE_CURRENT_BINARY_DIR}/live.mjs)
file(GLOB viewer_bench_sources ${CMAKE_CURRENT_LIST_DIR}/*.ts
     ${PROJECT_SOURCE_DIR}/tests/support/chromium.mjs)
add_custom_command(
  OUTPUT ${viewer_bench}
  # Playwright finds its own files at run time, so it stays where npm put it.
  COMMAND ${JUDDER_ESBUILD} bench/viewer.ts bench/live.ts --outdir=${CMAKE_CURRENT_BINARY_DIR}
          --out-extension:.js=.mjs --bundle --platform=node
          --format=esm --target=node18 --log-level=warning
          --alias:playwright-core=${PROJECT_SOURCE_DIR}/node_modules/playwright-core/index.mjs
          --external:${PROJECT_SOURCE_DIR}/node_modules/*
  DEPENDS ${viewer_bench_sources} ${PROJECT_SOURCE_DIR}/package-lock.json
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMENT "Bundling the viewer's benchmarks"
  VERBATIM)
add_custom_target(bench_viewer ALL DEPENDS ${viewer_bench})
