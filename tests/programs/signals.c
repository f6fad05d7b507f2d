// Makes zones in a storm of signal handlers that make zones too. Prints both counts as JSON.
#include <errno.h>
#include <signal.h>
#include <sys/time.h>

#include "scenario.h"

enum { HANDLERS = 5000, INTERVAL_US = 50, BATCH = 100 };

static volatile sig_atomic_t handled;

static void on_alarm(int number) {
    JUDDER_ZONE_WITH(zone, "default", "handler", 0);
    judder_zone_int(zone, "signal", number);
    JUDDER_ZONE("in handler");
    handled++;
}

int main(void) {
    REQUIRE(sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL) == 0);
    const struct itimerval storm = {{0, INTERVAL_US}, {0, INTERVAL_US}};
    REQUIRE(setitimer(ITIMER_REAL, &storm, NULL) == 0);

    long ticks = 0;
    for (; handled < HANDLERS; ticks += BATCH) {
        errno = EDOM;
        make_ticks(BATCH);
        REQUIRE(*(volatile int *)&errno == EDOM);
    }
    signal(SIGALRM, SIG_IGN);
    printf("{\"ticks\": %ld, \"handlers\": %d}\n", ticks, (int)handled);
    return 0;
}
