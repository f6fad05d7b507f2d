// Programs with a great deal of one thing.
#include <sys/syscall.h>

#include "scenario.h"

// A compiler takes minutes over a million macros. These are what they expand to, a line apart.
static void play_sites(long count) {
    JUDDER_SITE_(model, "default", "site", "", 0, 0);
    for (long i = 0; i < count; i++) {
        judder_site_ site = model;
        site.line = (uint32_t)i + 1;
        const judder_zone zone = judder_open_(&site);
        judder_close_(&zone);
    }
}

// 4 KB each, so that some thousands fill the dictionary.
static void play_long_names(long count) {
    make_ticks(1);
    for (long i = 0; i < count; i++) {
        char name[4096];
        snprintf(name, sizeof name, "%4095ld", i);
        JUDDER_ZONE_DYNAMIC(zone, "default", name);
    }
    make_ticks(1);
}

// A letter and then two-byte characters, so that a cut at an even length would split one.
static void play_long_text(long characters) {
    char *text = calloc(2 * (size_t)characters + 2, 1);
    REQUIRE(text);
    char *end = stpcpy(text, "x");
    for (long i = 0; i < characters; i++) end = stpcpy(end, "é");
    JUDDER_ZONE_DYNAMIC(zone, "default", text);
    judder_log(JUDDER_LEVEL_INFO, "%s", text);
    free(text);
}

static void *tick(void *count) {
    make_ticks(*(const long *)count);
    return NULL;
}

static void run_threads(long threads, long ticks) {
    enum { AT_ONCE = 8 };
    for (long done = 0; done < threads; done += AT_ONCE) {
        pthread_t running[AT_ONCE];
        for (int i = 0; i < AT_ONCE; i++) running[i] = start_thread(tick, &ticks);
        for (int i = 0; i < AT_ONCE; i++) join_thread(running[i]);
    }
}

static void play_short_threads(long threads) { run_threads(threads, 3); }

static void play_busy_threads(long ticks) { run_threads(8, ticks); }

// The bare system call runs no destructor, so to the client the thread lives on.
static void *tick_and_vanish(void *unused) {
    make_ticks(1);
    syscall(SYS_exit, 0);
    return unused;
}

// So many live threads could use up the user's allowance, and fail programs beside this one.
static void play_crowd(long threads) {
    for (long i = 0; i < threads; i++) join_thread(start_thread(tick_and_vanish, NULL));
}

static void descend(long depth) {
    JUDDER_ZONE("level");
    if (depth > 1) descend(depth - 1);
}

static void play_nesting(long depth) {
    descend(depth);
    make_ticks(1);
}

int main(int argc, char **argv) {
    static const scenario all[] = {
        {"sites", play_sites},
        {"long-names", play_long_names},
        {"long-text", play_long_text},
        {"short-threads", play_short_threads},
        {"busy-threads", play_busy_threads},
        {"crowd", play_crowd},
        {"nesting", play_nesting},
        {0},
    };
    return play_scenario(all, argc, argv);
}
