// What the hooks add to the frames of an OpenGL program that marks nothing, beside MangoHud.
#include <glob.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness.h"

#define FRAME_NS 5e6
#define FRAMES "200"
#define FRAMES_BETWEEN_SWAPS (20 + 200 - 1)

static pid_t server;

// ---- An X server of its own

static void stop_server(void) {
    if (!server) return;
    kill(server, SIGTERM);
    waitpid(server, NULL, 0);
    server = 0;
}

static void start_server(void) {
    int ends[2];
    if (pipe(ends) != 0) give_up("cannot make a pipe");
    char descriptor[16], display[16] = ":";
    snprintf(descriptor, sizeof descriptor, "%d", ends[1]);
    const char *const *words = WORDS("Xvfb", "-displayfd", descriptor, "-nolisten", "tcp",
                                     "-noreset", "-screen", "0", "640x480x24");
    if (posix_spawnp(&server, words[0], NULL, NULL, (char *const *)words, environ) != 0)
        give_up("cannot run Xvfb");
    atexit(stop_server);
    close(ends[1]);
    FILE *answer = fdopen(ends[0], "r");
    if (!fgets(display + 1, sizeof display - 1, answer)) give_up("Xvfb did not start");
    fclose(answer);
    display[strcspn(display, "\n")] = 0;
    setenv("DISPLAY", display, 1);
}

// ---- Runs

static double frame_time(const char *const *words) {
    outcome result = run_program(words);
    return number_in(&result, "frame_ns");
}

// The other work that makes a frame last FRAME_NS on this machine.
static void choose_steps(char *steps, size_t size) {
    double drawing = frame_time(WORDS(PROGRAM("draw_calls"), "0", "20", FRAMES));
    double with_million = frame_time(WORDS(PROGRAM("draw_calls"), "1000000", "20", FRAMES));
    snprintf(steps, size, "%.0f",
             GREATER(1e6 * (FRAME_NS - drawing) / (with_million - drawing), 0));
}

static double recorded_frame_time(const char *rate, const char *steps) {
    const char *path = scratch_file("hooks.judder");
    double time = frame_time(WORDS(JUDDER, "record", "--force", "--sample", rate, "-o", path, "--",
                                   PROGRAM("draw_calls"), steps, "20", FRAMES));
    outcome counted = run_program(
        WORDS(JUDDER, "sql", path, "SELECT count(*) AS n FROM frame_verdict", "--json"));
    if (number_in(&counted, "n") != FRAMES_BETWEEN_SWAPS) give_up("frames were not recorded");
    return time;
}

// It begins to log after a second, and writes the file a second later. It draws nothing.
static double logged_frame_time(const char *steps) {
    char settings[4200], pattern[4200];
    snprintf(settings, sizeof settings,
             "MANGOHUD_CONFIG=no_display,autostart_log=1,log_duration=1,log_interval=0,"
             "output_folder=%s",
             bench.directory);
    double time =
        frame_time(WORDS("env", settings, "mangohud", PROGRAM("draw_calls"), steps, "240", FRAMES));
    snprintf(pattern, sizeof pattern, "%s/draw_calls_*", bench.directory);
    glob_t logs;
    if (glob(pattern, 0, NULL, &logs) != 0) give_up("MangoHud wrote no log");
    for (size_t i = 0; i < logs.gl_pathc; i++) unlink(logs.gl_pathv[i]);
    globfree(&logs);
    return time;
}

void bench_hooks(void) {
    start_server();
    char steps[32];
    choose_steps(steps, sizeof steps);
    samples lengths = {0}, hooked = {0}, sampled = {0}, logged = {0};
    for (int round = 0; round < bench.rounds; round++) {
        double with_hooks = recorded_frame_time("0", steps);
        double bare = frame_time(WORDS(PROGRAM("draw_calls"), steps, "20", FRAMES));
        ARRAY_PUSH(lengths, bare / 1e6);
        ARRAY_PUSH(hooked, 100 * (with_hooks / bare - 1));
        ARRAY_PUSH(sampled, 100 * (recorded_frame_time("1000", steps) / bare - 1));
        ARRAY_PUSH(logged, 100 * (logged_frame_time(steps) / bare - 1));
    }
    stop_server();
    figure(settle(&lengths), "ms", 0, "the frame by itself");
    figure(settle(&hooked), "%", 1, "added by the hooks, with GPU times");
    figure(settle(&sampled), "%", 4, "the same with sampling at 1 kHz");
    figure(settle(&logged), "%", 0, "added by MangoHud's logging");
}
