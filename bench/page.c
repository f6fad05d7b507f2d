// The viewer in a real browser. viewer.ts drives it.
#include "harness.h"

void bench_page(void) {
    const large_trace traces[] = {DENSE_1E9, DENSE_1E8_1000};
    for (size_t i = 0; i < COUNT_OF(traces); i++) {
        const char *name = large_trace_name(traces[i]), *path = large_trace_path(traces[i]);
        outcome result = run_program(WORDS("node", PROGRAM("viewer.mjs"), JUDDER, path));
        figure(number_in(&result, "first_picture_ms"), "ms", 1000, "%s: the first full picture",
               name);
        figure(number_in(&result, "script_p95_ms"), "ms", 8,
               "%s: script per frame at p95, panning and zooming", name);
        figure(number_in(&result, "blank_frames"), "frames", 0.5, "%s: blank frames meanwhile",
               name);
        figure(number_in(&result, "heap_mb"), "MB", 200, "%s: the JavaScript heap", name);
    }
}
