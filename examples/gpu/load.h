// What the GPU examples share: their command line, and the CPU's part of a frame.
#ifndef JUDDER_EXAMPLES_GPU_LOAD_H
#define JUDDER_EXAMPLES_GPU_LOAD_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <judder/judder.h>

// The exit status where the machine has no driver.
enum { NO_DRIVER = 77 };

typedef struct {
    long frames;
    long cpu_ms;     // for which each frame simulates
    long iterations; // of the fractal, at each pixel
    long queries;    // the adapter's limit; 0 is its default
    bool is_basic;   // use the least that the API offers
} load;

static inline load parse_load(int argc, char **argv) {
    load chosen = {.frames = 200, .cpu_ms = 2, .iterations = 400};
    for (int i = 1; i < argc; i++) {
        long *number = !strcmp(argv[i], "--frames")       ? &chosen.frames
                       : !strcmp(argv[i], "--cpu-ms")     ? &chosen.cpu_ms
                       : !strcmp(argv[i], "--iterations") ? &chosen.iterations
                       : !strcmp(argv[i], "--queries")    ? &chosen.queries
                                                          : NULL;
        if (number && i + 1 < argc) {
            *number = labs(strtol(argv[++i], NULL, 10));
        } else if (!strcmp(argv[i], "--basic")) {
            chosen.is_basic = true;
        } else {
            fprintf(stderr,
                    "usage: %s [--frames N] [--cpu-ms N] [--iterations N] [--queries N] "
                    "[--basic]\n",
                    argv[0]);
            exit(2);
        }
    }
    return chosen;
}

static inline void need(bool holds, int status, const char *what) {
    if (holds) return;
    fprintf(stderr, "failed: %s\n", what);
    exit(status);
}

#define CHECK(condition) need(condition, 1, #condition)

// Stands for a game's logic. Returns how much of the fractal the frame shows.
static inline float simulate(const load *chosen, long frame) {
    JUDDER_ZONE("simulate");
    for (int64_t until = judder_now_ns() + chosen->cpu_ms * 1000000; judder_now_ns() < until;)
        continue;
    return 3.0f / (1.0f + (float)(frame % 200) / 100.0f);
}

#endif
