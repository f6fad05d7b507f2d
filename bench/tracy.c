// Tracy on the same workload, if it was found installed. It announces itself on the network by
// default, so it runs in a network namespace that has only loopback.
#include <stdio.h>
#include <sys/stat.h>

#include "harness.h"

#ifndef TRACY_CAPTURE
#define TRACY_CAPTURE ""
#endif

static outcome capture(const char *path, const char *mode, const char *zones, bool measures) {
    const char *script =
        "set -e; ip link set lo up; capture=$1 file=$2; shift 2;"
        "\"$capture\" -a 127.0.0.1 -f -o \"$file\" >/dev/null & TRACY_NO_EXIT=1 \"$@\"; wait $!";
    if (measures)
        return run_measured(WORDS("unshare", "--net", "--map-root-user", "sh", "-c", script, "sh",
                                  TRACY_CAPTURE, path, PROGRAM("bench"), "--measure",
                                  PROGRAM("workload_tracy"), mode, zones));
    return run_program(WORDS("unshare", "--net", "--map-root-user", "sh", "-c", script, "sh",
                             TRACY_CAPTURE, path, PROGRAM("workload_tracy"), mode, zones));
}

void bench_tracy(void) {
    if (!TRACY_CAPTURE[0]) {
        puts("  skipped: no Tracy client and tracy-capture were found");
        return;
    }
    outcome trial = run_program(
        WORDS("sh", "-c",
              "unshare --net --map-root-user ip link set lo up; echo \"\\\"status\\\": $?\""));
    if (number_in(&trial, "status") != 0) {
        puts("  skipped: this user cannot make a network namespace");
        return;
    }

    const char *path = scratch_file("workload.tracy");
    samples cpu = {0}, wall = {0};
    for (int round = 0; round < LESSER(bench.rounds, 3); round++) {
        outcome bare = run_program(WORDS(PROGRAM("floor"), "tight", "3e7")),
                captured = capture(path, "tight", "3e7", false);
        ARRAY_PUSH(cpu,
                   number_in(&captured, "cpu_ns_per_zone") / number_in(&bare, "cpu_ns_per_zone"));
        ARRAY_PUSH(wall, captured.wall_ns / bare.wall_ns);
    }
    figure(settle(&cpu), "x floor", 0, "tight 3e7 1: CPU of the program per zone");
    figure(settle(&wall), "x floor", 0, "tight 3e7 1: start to closed file");
    outcome memory = capture(path, "tight", "3e7", true);
    figure(number_in(&memory, "peak_mb"), "MB", 0, "tight 3e7 1: memory of the program");
    figure(number_in(&memory, "outer_peak_mb"), "MB", 0,
           "tight 3e7 1: memory of the larger of it and tracy-capture");

    outcome game = capture(path, "game", "1e7", false);
    struct stat file;
    if (stat(path, &file) != 0) give_up("tracy-capture wrote no %s", path);
    figure((double)file.st_size / number_in(&game, "zones"), "B/zone", 0, "game 1e7: file size");
}
