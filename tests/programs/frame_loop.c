// frame_loop FRAMES FRAME_US [TROUBLE]: a loop of frames that sleep, and the ways in which a build
// of it goes wrong.
#include <signal.h>
#include <sys/resource.h>

#include "scenario.h"

enum { FATAL_FRAME = 10, HANG_MS = 700, HANDLED_HANG_MS = 1050, HITCH_MS = 150 };

static void crash(long frame) {
    if (frame != FATAL_FRAME) return;
    REQUIRE(setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) == 0);
    abort();
}

static void quit(long frame) {
    if (frame == FATAL_FRAME) exit(0);
}

// It is its own watchdog, so that a busy machine cannot have it stopped before it hangs.
static void hang(long frame) {
    if (frame != FATAL_FRAME) return;
    sleep_ms(HANG_MS);
    raise(SIGTERM);
}

static void exit_cleanly(int signal_number) {
    (void)signal_number;
    _exit(0);
}

static void handled(long frame) {
    if (frame != FATAL_FRAME) return;
    REQUIRE(signal(SIGTERM, exit_cleanly) != SIG_ERR);
    sleep_ms(HANDLED_HANG_MS);
    raise(SIGTERM);
}

static void hitch(long frame) {
    if (frame % 10 == 5) sleep_ms(HITCH_MS);
}

// Frames of microseconds, of which every fifth takes over twice as long as the others.
static void spin(long frame) {
    int64_t end = judder_now_ns() + (frame % 5 ? 5000 : 12000);
    while (judder_now_ns() < end) continue;
}

int main(int argc, char **argv) {
    static const scenario troubles[] = {{"crash", crash},
                                        {"quit", quit},
                                        {"hang", hang},
                                        {"hitch", hitch},
                                        {"spin", spin},
                                        {"handled", handled},
                                        {0}};
    REQUIRE(argc > 2);
    long frames = strtol(argv[1], NULL, 10);
    useconds_t frame_us = (useconds_t)strtol(argv[2], NULL, 10);
    const scenario *trouble = troubles;
    while (trouble->name && (argc < 4 || strcmp(trouble->name, argv[3]) != 0)) trouble++;
    REQUIRE(argc < 4 || trouble->name);

    JUDDER_FRAME();
    for (long frame = 0; frame < frames; frame++) {
        JUDDER_BEGIN(zone, "update");
        if (frame_us) usleep(frame_us);
        if (trouble->play) trouble->play(frame);
        JUDDER_END(zone);
        JUDDER_FRAME();
    }
}
