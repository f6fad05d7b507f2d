// Follows the steps on its command line, to try the statistics inside a program.
//
//   ticks=N, begin=NAME, end, frame, name=NAME, sleep=MS, wait=LABEL     as for puppet.c
//   start, restart, stop, clear     call the function for that
//   at_exit=OPTIONS
//   ask=LINE        runs a console line, and prints what it returns as "=> 1"
//   dawdle=MS       runs one whose printer makes a zone and sleeps, and prints nothing
//   aside=MS        has another thread do that, and waits for it
//   visit=OPTIONS   prints each row as JSON, and then the same as ask
//   printer         sends the library's lines to stdout, after "printer: "
//   logged=N        makes N logged zones
//   threads=N       runs N threads in turn, each of which makes 3 ticks
//   fork            the child takes the steps up to the next "end", and the parent waits for it
//   now             prints the time
//   status=FIELD    prints a number from /proc/self/status
#include <inttypes.h>
#include <signal.h>
#include <sys/wait.h>

#include "scenario.h"

enum { LIFETIME_S = 150 }; // so that a failed test leaves nothing behind for long

static char **steps;

static void follow_steps(void);

static long number(const char *text) { return strtol(text, NULL, 10); }

static void print_line(void *prefix, const char *line) { printf("%s%s\n", (char *)prefix, line); }

static void ask(char *line) { printf("=> %d\n", judder_stats_console(line, print_line, "")); }

static void sleep_once(void *context, const char *line) {
    (void)line;
    JUDDER_ZONE("printing");
    sleep_ms(*(long *)context);
    *(long *)context = 0;
}

static void dawdle(char *ms) { REQUIRE(judder_stats_console("", sleep_once, &(long){number(ms)})); }

static void *dawdle_aside(void *ms) {
    judder_thread_name("Console", NULL);
    dawdle(ms);
    return NULL;
}

static void aside(char *ms) { join_thread(start_thread(dawdle_aside, ms)); }

static void print_row(void *context, const judder_stats_row *row) {
    fprintf(context,
            "{\"name\": \"%s\", \"system\": \"%s\", \"thread\": \"%s\", \"depth\": %" PRIu32
            ", \"count\": %" PRIu64 ", \"total_ns\": %" PRId64 ", \"self_ns\": %" PRId64
            ", \"min_ns\": %" PRId64 ", \"max_ns\": %" PRId64 ", \"worst_lap_ns\": %" PRId64
            ", \"mean_ns\": %f, \"stddev_ns\": %f, \"total_percent\": %f, \"self_percent\": %f}\n",
            row->name, row->system, row->thread ? row->thread : "(merged)", row->depth, row->count,
            row->total_ns, row->self_ns, row->min_ns, row->max_ns, row->worst_lap_ns, row->mean_ns,
            row->stddev_ns, row->total_percent, row->self_percent);
}

static void visit(char *options) {
    printf("=> %d\n", judder_stats_visit(options, print_row, stdout));
}

static void begin(char *name) {
    JUDDER_ZONE_DYNAMIC(zone, "default", name);
    follow_steps();
}

static void log_zones(char *count) {
    for (long left = number(count); left > 0; left--) {
        JUDDER_ZONE_LOGGED_IN("storage", "save");
        sleep_ms(2);
    }
}

static void *work(void *unused) {
    judder_thread_name("Worker", "Workers");
    make_ticks(3);
    return unused;
}

static void run_threads(char *count) {
    for (long left = number(count); left > 0; left--) join_thread(start_thread(work, NULL));
}

static void wait_for_test(char *label) {
    sigset_t go;
    sigemptyset(&go);
    sigaddset(&go, SIGUSR1);
    sigprocmask(SIG_BLOCK, &go, NULL);
    printf("%s %d\n", label, getpid());
    while (sigwaitinfo(&go, NULL) != SIGUSR1) continue;
}

static void print_status(char *field) {
    FILE *status = fopen("/proc/self/status", "r");
    REQUIRE(status);
    for (char line[256]; fgets(line, sizeof line, status);)
        if (strncmp(line, field, strlen(field)) == 0)
            printf("%ld\n=> 1\n", number(line + strlen(field) + 1));
    fclose(status);
}

static void fork_child(void) {
    pid_t child = fork();
    if (!child) {
        follow_steps();
        exit(0);
    }
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
    while (*steps && strcmp(*steps++, "end") != 0) continue;
}

static void take_plain_step(const char *step) {
    if (strcmp(step, "start") == 0) judder_stats_start(JUDDER_STATS_KEEP);
    else if (strcmp(step, "restart") == 0) judder_stats_start(JUDDER_STATS_RESET);
    else if (strcmp(step, "stop") == 0) judder_stats_stop();
    else if (strcmp(step, "clear") == 0) judder_stats_clear();
    else if (strcmp(step, "frame") == 0) JUDDER_FRAME();
    else if (strcmp(step, "printer") == 0) judder_set_printer(print_line, "printer: ");
    else if (strcmp(step, "fork") == 0) fork_child();
    else if (strcmp(step, "now") == 0) printf("%" PRId64 "\n=> 1\n", judder_now_ns());
    else _exit(BROKEN_TEST);
}

static void take_step(const char *step, char *value) {
    if (strcmp(step, "ticks") == 0) make_ticks(number(value));
    else if (strcmp(step, "begin") == 0) begin(value);
    else if (strcmp(step, "name") == 0) judder_thread_name(value, NULL);
    else if (strcmp(step, "sleep") == 0) sleep_ms(number(value));
    else if (strcmp(step, "wait") == 0) wait_for_test(value);
    else if (strcmp(step, "at_exit") == 0) judder_stats_print_at_exit(value);
    else if (strcmp(step, "ask") == 0) ask(value);
    else if (strcmp(step, "dawdle") == 0) dawdle(value);
    else if (strcmp(step, "aside") == 0) aside(value);
    else if (strcmp(step, "visit") == 0) visit(value);
    else if (strcmp(step, "logged") == 0) log_zones(value);
    else if (strcmp(step, "threads") == 0) run_threads(value);
    else if (strcmp(step, "status") == 0) print_status(value);
    else _exit(BROKEN_TEST);
}

static void follow_steps(void) {
    while (*steps) {
        char *value = *steps++;
        const char *step = strsep(&value, "=");
        if (strcmp(step, "end") == 0) return;
        if (value) take_step(step, value);
        else take_plain_step(step);
    }
}

int main(int argc, char **argv) {
    REQUIRE(argc > 0);
    alarm(LIFETIME_S);
    setvbuf(stdout, NULL, _IOLBF, 0);
    steps = argv + 1;
    follow_steps();
    return 0;
}
