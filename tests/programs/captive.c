// A program for the capture modes, which builds for every system that the client does. It follows
// the steps on its command line. After the step `listen` it follows the lines of stdin, and answers
// each with "done RESULT".
//
//   ticks=N  begin=NAME  end  frame  log=TEXT  names=N  sleep=MS  now  pid  mixture
//   nest=N          N times "outer" around three "inner", on each of three threads
//   hold=NAME       starts a thread that opens a zone, logs its name and stays there
//   hoard=N         starts a thread that makes N zones, and then no more
//   spin, rest      start and stop a thread that nests without end; `spun` and `rest` count zones
//   crowd=N         N threads at once, with ten zones each
//   file=PATH  connect=ADDRESS  ring=PATH  stop  snapshot[=PATH]  budget=MS  stats=LINE  off=SYSTEM
//   warned=STEP     sets a printer that takes the step, and then prints
//   die             ends the process as a kill does
//   fill            leaves no room for further names
//   recording       gives whether anything records
//
// On POSIX there are fork=N, fork-die=N, close-all, bait, leave-main and use-keys, and
// cancelled=STEP, which takes the step on a thread that has been cancelled. On Windows there is
// exit-process.
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <judder/judder.h>

#ifdef _WIN32
#include <windows.h>

typedef HANDLE thread;
#define WORK(name) static DWORD WINAPI name(void *argument)
#define START(made, work, argument) ((made) = CreateThread(NULL, 0, work, argument, 0, NULL))
#define JOIN(made) WaitForSingleObject(made, INFINITE)
#define NAP(ms) Sleep((DWORD)(ms))
#define DIE() TerminateProcess(GetCurrentProcess(), 137)
#define PID() GetCurrentProcessId()
#else
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

typedef pthread_t thread;
#define WORK(name) static void *name(void *argument)
#define START(made, work, argument) pthread_create(&(made), NULL, work, argument)
#define JOIN(made) pthread_join(made, NULL)
#define NAP(ms) poll(NULL, 0, (int)(ms))
#define DIE() kill(getpid(), SIGKILL)
#define PID() getpid()
#endif

enum { BROKEN_TEST = 99, DEPTH = 600, CROWD = 200 };

static judder_zone open_zones[DEPTH];
static int depth;
static atomic_long arrived, spun;
static atomic_bool is_resting;
static thread spinner;

static long long follow(char *step);

static void make_ticks(long count) {
    for (long i = 0; i < count; i++) {
        JUDDER_ZONE("tick");
    }
}

static void nest_once(void) {
    JUDDER_ZONE("outer");
    for (int i = 0; i < 3; i++) {
        JUDDER_ZONE_IN("audio", "inner");
    }
}

WORK(nest) {
    judder_thread_name("Nester", "Workers");
    for (long i = 0; i < *(long *)argument; i++) nest_once();
    return 0;
}

WORK(spin) {
    (void)argument;
    judder_thread_name("Spinner", NULL);
    for (; !is_resting; spun += 4) nest_once();
    return 0;
}

WORK(hold) {
    judder_thread_name("Holder", NULL);
    JUDDER_ZONE_DYNAMIC(zone, "default", argument);
    judder_log_text(JUDDER_LEVEL_WARNING, argument);
    for (arrived++; arrived;) NAP(100000);
    return 0;
}

WORK(hoard) {
    make_ticks(strtol(argument, NULL, 10));
    for (arrived++; arrived;) NAP(100000);
    return 0;
}

WORK(jostle) {
    (void)argument;
    make_ticks(10);
    for (arrived--; arrived > 0;) NAP(1);
    return 0;
}

static void run_threads(long count, bool is_crowd, long *rounds) {
    thread all[CROWD];
    if (is_crowd) arrived = count;
    for (long i = 0; i < count; i++) START(all[i], is_crowd ? jostle : nest, rounds);
    for (long i = 0; i < count; i++) JOIN(all[i]);
}

static void make_mixture(void) {
    static char long_text[1001];
    memset(long_text, 'x', sizeof long_text - 1);
    JUDDER_FRAME();
    JUDDER_ZONE_WITH(zone, "render", "draw", 0);
    judder_zone_text(zone, "mesh", "teapot \xc3\xa9");
    judder_zone_int(zone, "least", INT64_MIN);
    JUDDER_COUNTER("bodies", 0.5);
    JUDDER_VALUE_ADD("render", "draws", 1, -2);
    judder_log_text(JUDDER_LEVEL_ERROR, long_text);
    judder_span_end(judder_span_begin("Loads", NULL, "level"));
    judder_flow_end(judder_flow_begin("job"));
    judder_gpu_queue queue = judder_gpu_queue_create(0, "Graphics");
    int64_t now = judder_now_ns();
    JUDDER_FRAME();
    judder_gpu_work(queue, now, now, now + 1000);
}

static void make_names(long count) {
    for (long i = 0; i < count; i++) {
        char name[48];
        snprintf(name, sizeof name, "name %ld", i);
        JUDDER_ZONE_DYNAMIC(zone, "default", name);
    }
}

// Long names take nearly all of the room for text, and short ones the rest.
static void fill_dictionary(void) {
    static char name[4096];
    for (int i = 0; i < 17000; i++) {
        snprintf(name, sizeof name, "%*d", i < 16500 ? 4095 : 1, i);
        judder_lock_create(name);
    }
}

static void follow_and_print(void *step, const char *line) {
    follow(step);
    fprintf(stderr, "%s\n", line);
    fflush(stderr);
}

static bool is(const char *step, const char *name) { return strcmp(step, name) == 0; }

#ifdef _WIN32
static long long follow_system_step(const char *step, char *value, long number) {
    (void)value, (void)number;
    ExitProcess(is(step, "exit-process") ? 0 : BROKEN_TEST);
}
#else
static FILE *bait;

WORK(follow_when_cancelled) {
    pthread_cancel(pthread_self());
    follow(argument);
    return 0;
}

static long long follow_system_step(const char *step, char *value, long number) {
    struct stat status;
    if (is(step, "cancelled")) {
        thread doomed;
        START(doomed, follow_when_cancelled, value);
        return JOIN(doomed);
    }
    if (is(step, "use-keys")) {
        for (pthread_key_t key; pthread_key_create(&key, NULL) == 0;) number++;
        return number;
    }
    if (is(step, "leave-main")) pthread_exit(NULL);
    if (is(step, "bait")) return fstat(fileno(bait), &status) == 0 ? status.st_size : -1;
    if (is(step, "close-all")) { // and put a file in the place of each
        for (int file = 3; file < 128; file++) close(file);
        bait = tmpfile();
        for (int file = 4; bait && file < 128; file++) dup2(fileno(bait), file);
        return 0;
    }
    if (!is(step, "fork") && !is(step, "fork-die")) exit(BROKEN_TEST);
    pid_t child = fork();
    if (!child) {
        make_ticks(number);
        if (is(step, "fork-die")) DIE();
        exit(0);
    }
    return waitpid(child, NULL, 0);
}
#endif

static long long follow_capture_step(const char *step, char *value, long number) {
    if (is(step, "file")) return judder_capture_to_file(value);
    if (is(step, "connect")) return judder_capture_to_recorder(value, "secret");
    if (is(step, "ring")) return judder_capture_to_ring(value, 1 << 20);
    if (is(step, "snapshot")) return judder_snapshot(value);
    if (is(step, "stats")) return judder_stats_console(value, NULL, NULL);
    if (is(step, "off")) return judder_system_switch(value, 0);
    if (is(step, "recording")) return judder_flow_begin("").thread_ != 0;
    if (is(step, "stop")) judder_capture_stop();
    else if (is(step, "budget")) judder_set_snapshot_policy((int64_t)number * 1000000, 1, 0);
    else if (is(step, "warned")) judder_set_printer(follow_and_print, value);
    else return follow_system_step(step, value, number);
    return 0;
}

static long long follow(char *step) {
    char *value = strchr(step, '=');
    if (value) *value++ = 0;
    long number = value ? strtol(value, NULL, 10) : 0, before = arrived;
    thread holder;
    if (is(step, "now")) return judder_now_ns();
    if (is(step, "pid")) return PID();
    if (is(step, "ticks")) make_ticks(number);
    else if (is(step, "names")) make_names(number);
    else if (is(step, "fill")) fill_dictionary();
    else if (is(step, "mixture")) make_mixture();
    else if (is(step, "frame")) JUDDER_FRAME();
    else if (is(step, "log")) judder_log_text(JUDDER_LEVEL_INFO, value);
    else if (is(step, "sleep")) NAP(number);
    else if (is(step, "nest")) run_threads(3, false, &number);
    else if (is(step, "crowd") && number <= CROWD) run_threads(number, true, NULL);
    else if (is(step, "die")) DIE();
    else if (is(step, "begin") && depth < DEPTH) {
        JUDDER_BEGIN_DYNAMIC(zone, "default", value);
        open_zones[depth++] = zone;
    } else if (is(step, "end") && depth) {
        depth--;
        JUDDER_END(open_zones[depth]);
    } else if (is(step, "hold") || is(step, "hoard")) {
        START(holder, is(step, "hold") ? hold : hoard, value);
        while (arrived == before) NAP(1);
    } else if (is(step, "spin")) {
        is_resting = false;
        START(spinner, spin, NULL);
    } else if (is(step, "spun")) {
        return spun;
    } else if (is(step, "rest")) {
        is_resting = true;
        JOIN(spinner);
        return spun;
    } else {
        return follow_capture_step(step, value, number);
    }
    return 0;
}

int main(int argc, char **argv) {
    judder_thread_name("Main", NULL);
    bool listens = argc > 1 && is(argv[argc - 1], "listen");
    for (int i = 1; i < argc - listens; i++) follow(argv[i]);
    for (char line[2048]; listens && fgets(line, sizeof line, stdin);) {
        line[strcspn(line, "\r\n")] = 0;
        if (is(line, "exit")) break;
        printf("done %lld\n", follow(line));
        fflush(stdout);
    }
    return 0;
}
