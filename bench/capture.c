// What the captures that a program starts itself cost, and how fast they carry zones.
#include <stdio.h>
#include <unistd.h>

#include "harness.h"

static const char *with_file(char text[512], const char *variable, const char *name) {
    snprintf(text, 512, "%s=%s", variable, scratch_file(name));
    return text;
}

static void measure_ring(void) {
    char setting[512];
    with_file(setting, "JUDDER_RING", "flight.ring");
    scratch_file("flight.ring.previous");
    figure(
        cpu_over_floor("tight", "3e7", WORDS("env", setting, PROGRAM("workload"), "tight", "1e8")),
        "x floor", 1.15, "tight 1e8: CPU per zone with the flight recorder on");
    figure(
        cpu_over_floor("dense", "1e7", WORDS("env", setting, PROGRAM("workload"), "dense", "3e7")),
        "x floor", 1.15, "dense 3e7: the same");
}

static void measure_file(void) {
    char setting[512];
    with_file(setting, "JUDDER_OUTPUT", "plain.wire");
    figure(
        cpu_over_floor("tight", "3e7", WORDS("env", setting, PROGRAM("workload"), "tight", "3e7")),
        "x floor", 0, "tight 3e7: CPU per zone with JUDDER_OUTPUT, its thread included");
}

// The time runs from the start of the recorder to its closed file.
static void measure_loopback(const char *mode) {
    static const char script[] = "\"$1\" record -o \"$2\" --listen 0 --once | "
                                 "{ read address; JUDDER_CONNECT=$address \"$3\" \"$4\" 1e8; }";
    const char *path = scratch_file("remote.judder");
    samples times = {0};
    double missing = 0;
    for (int round = 0; round < (bench.rounds + 2) / 3; round++) {
        unlink(path);
        outcome sent =
            run_program(WORDS("sh", "-c", script, "sh", JUDDER, path, PROGRAM("workload"), mode));
        outcome info = run_program(WORDS(JUDDER, "info", path, "--json"));
        ARRAY_PUSH(times, sent.wall_ns / number_in(&info, "zones"));
        missing += number_in(&sent, "zones") - number_in(&info, "zones");
    }
    figure(settle(&times), "ns", 100, "%s 1e8 over loopback: time per zone", mode);
    figure(missing, "zones", 0.5, "%s 1e8 over loopback: lost, in all rounds", mode);
}

void bench_capture(void) {
    measure_ring();
    measure_file();
    measure_loopback("tight");
    measure_loopback("dense");
}
