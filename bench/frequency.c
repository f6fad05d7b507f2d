// What sampling clocks adds to a recording. Plain files stand in for a driver's, so this is the
// recorder's own share.
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness.h"

enum { POLICIES = 64 };

static void stage(const char *root, const char *name, const char *text) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
    FILE *file = fopen(path, "w");
    if (!file || fputs(text, file) < 0 || fclose(file) != 0) give_up("cannot write %s", path);
}

static void stage_machine(const char *root) {
    stage(root, "class/drm/card0/device/pp_dpm_sclk", "0: 300Mhz\n1: 1077Mhz *\n");
    stage(root, "class/drm/card0/device/gpu_busy_percent", "40\n");
    stage(root, "class/drm/card1/gt_act_freq_mhz", "1150\n");
    stage(root, "class/drm/card1/power/rc6_residency_ms", "81234\n");
    for (int policy = 0; policy < POLICIES; policy++) {
        char name[64];
        snprintf(name, sizeof name, "devices/system/cpu/cpufreq/policy%d/scaling_cur_freq", policy);
        stage(root, name, "3200000\n");
    }
}

static outcome record_with(const char *root, const char *rate) {
    const char *path = scratch_file("sampled.judder");
    unlink(path);
    return run_program(WORDS(JUDDER, "record", "--sysfs", root, rate, "-o", path, "--",
                             PROGRAM("workload"), "tight", "3e7"));
}

void bench_frequency(void) {
    const char *root = PROGRAM("sysfs");
    stage_machine(root);
    samples cpu = {0}, wall = {0};
    for (int round = 0; round < bench.rounds; round++) {
        outcome without = record_with(root, "--frequency=0"),
                with = record_with(root, "--frequency=50");
        ARRAY_PUSH(cpu,
                   number_in(&with, "cpu_ns_per_zone") / number_in(&without, "cpu_ns_per_zone"));
        ARRAY_PUSH(wall, with.wall_ns / without.wall_ns);
    }
    figure(settle(&cpu), "x without", 1.03, "tight 3e7: CPU of the program per zone");
    figure(settle(&wall), "x without", 1.03, "tight 3e7: start to closed file");
}
