// Statistics and switches, worked on while threads make zones as fast as they can.
#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "scenario.h"

enum { WORKERS = 3, INNER = 50 };

static atomic_bool is_over;
static _Atomic uint64_t rounds;

static void *work_once(void *unused) {
    JUDDER_ZONE_IN("ai", "outer");
    for (int i = 0; i < INNER; i++) {
        JUDDER_ZONE_IN("audio", "inner");
    }
    rounds++;
    return unused;
}

static void *work(void *unused) {
    while (!is_over) {
        work_once(NULL);
        if (rounds % 64 == 0) JUDDER_FRAME();
    }
    return unused;
}

// Acts `count` times, each after the workers have moved on, and with a thread coming and going.
static void beside_workers(long count, void (*act)(long turn)) {
    pthread_t workers[WORKERS];
    for (int i = 0; i < WORKERS; i++) workers[i] = start_thread(work, NULL);
    for (long turn = 0; turn < count; turn++) {
        pthread_t passer = start_thread(work_once, NULL);
        act(turn);
        join_thread(passer);
    }
    is_over = true;
    for (int i = 0; i < WORKERS; i++) join_thread(workers[i]);
    printf("%" PRIu64 "\n", (uint64_t)rounds);
}

// A zone that was open at a start is not known, so "inner" may be a root.
static void check_row(void *context, const judder_stats_row *row) {
    (void)context;
    REQUIRE(row->depth <= (strcmp(row->name, "inner") == 0));
    REQUIRE(row->self_ns >= 0 && row->self_ns <= row->total_ns && row->min_ns <= row->max_ns);
    REQUIRE(row->worst_lap_ns <= row->total_ns);
}

static void look(long turn) {
    REQUIRE(judder_stats_visit(turn % 2 ? "--by tree --columns extended" : "--by tree --per-thread",
                               check_row, NULL));
}

static void control(long turn) {
    static const char *const lines[] = {"start", "clear", "stop", "restart",
                                        "stop",  "start", "start"};
    REQUIRE(judder_stats_console(lines[turn % 7], NULL, NULL));
    look(turn);
}

static void flip(long turn) {
    if (turn % 3) judder_system_switch(turn % 2 ? "ai" : "audio", turn % 5 < 3);
    else judder_set_systems(turn % 2 ? "-ai" : "");
}

static void fork_and_look(long turn) {
    pid_t child = fork();
    if (!child) {
        work_once(NULL);
        look(turn);
        _exit(0);
    }
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

static void reports(long count) { beside_workers(count, look); }

static void controls(long count) {
    beside_workers(count, control);
    judder_stats_start(JUDDER_STATS_RESET);
    make_ticks(7);
}

static void switches(long count) { beside_workers(count, flip); }

static void forks(long count) {
    judder_stats_start(JUDDER_STATS_KEEP);
    beside_workers(count, fork_and_look);
}

// As many a server does on SIGTERM.
static void leave(int number) {
    (void)number;
    exit(0); // NOLINT(bugprone-signal-handler,cert-sig30-c)
}

static void exit_in_handler(long after_us) {
    work_once(NULL);
    signal(SIGALRM, leave);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = after_us}, NULL);
    work(NULL);
}

int main(int argc, char **argv) {
    static const scenario all[] = {{"reports", reports},
                                   {"controls", controls},
                                   {"switches", switches},
                                   {"forks", forks},
                                   {"exit_in_handler", exit_in_handler},
                                   {0}};
    return play_scenario(all, argc, argv);
}
