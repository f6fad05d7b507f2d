// Programs that fork and exec.
#include <signal.h>
#include <stdatomic.h>
#include <sys/wait.h>

#include "scenario.h"

static pid_t fork_or_fail(void) {
    pid_t child = fork();
    REQUIRE(child >= 0);
    return child;
}

static void await_child(pid_t child) {
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

// Both sides write at once, at a site that was known before the fork and at one that was not.
static void play_fork(long ticks) {
    make_ticks(1);
    judder_span span = judder_span_begin("Spans", NULL, "across the fork");
    pid_t child;
    {
        JUDDER_ZONE("across the fork");
        child = fork_or_fail();
    }
    judder_span_end(span);
    judder_thread_name(child ? "parent" : "child", NULL);
    JUDDER_ZONE_DYNAMIC(zone, "default", child ? "in parent" : "in child");
    make_ticks(child ? ticks : 2 * ticks);
    if (child) await_child(child);
}

static void *tick_until_told(void *stop) {
    long made = 0;
    do make_ticks(1);
    while (++made < 1000000 && !atomic_load((atomic_bool *)stop));
    printf("%ld\n", made);
    return NULL;
}

// Forks while another thread is in mid-event. Prints how many zones that thread made.
static void play_busy_fork(long children) {
    atomic_bool stop = false;
    pthread_t busy = start_thread(tick_until_told, &stop);
    for (long i = 0; i < children; i++) {
        pid_t child = fork_or_fail();
        if (!child) {
            JUDDER_BEGIN(zone, "in child");
            JUDDER_END(zone);
            _exit(0);
        }
        await_child(child);
    }
    stop = true;
    join_thread(busy);
}

static void play_exec(long times) {
    make_ticks(10);
    if (!times) return;
    char fewer[24];
    snprintf(fewer, sizeof fewer, "%ld", times - 1);
    JUDDER_ZONE("replaced");
    REQUIRE(execl("/proc/self/exe", "family", "exec", fewer, NULL) == 0);
}

static void play_failed_exec(long ticks) {
    JUDDER_ZONE("survives");
    REQUIRE(execl("/dev/null/none", "none", NULL) != 0);
    make_ticks(ticks);
}

// Each child says when it has made its zones. A line on stdin then kills the whole family.
static void play_brood(long children) {
    REQUIRE(setpgid(0, 0) == 0);
    make_ticks(1);
    for (long i = 0; i < children; i++) {
        if (fork_or_fail()) continue;
        make_ticks(5000);
        REQUIRE(write(STDOUT_FILENO, "ready\n", 6) == 6);
        sleep_ms(150000);
        _exit(0);
    }
    getchar();
    kill(0, SIGKILL);
}

static pid_t starter;

static void outlive_starter(void) {
    while (starter && kill(starter, 0) == 0) sleep_ms(20);
}

// This hook runs before the library's, as if the child had to wait for a processor.
__attribute__((constructor(101))) static void delay_children(void) {
    pthread_atfork(NULL, NULL, outlive_starter);
}

static void play_daemon(long ticks) {
    starter = getpid();
    if (fork_or_fail()) return;
    REQUIRE(setsid() > 0);
    if (fork_or_fail()) _exit(0);
    for (int file = 0; file < 64; file++) close(file);
    judder_thread_name("daemon", NULL);
    make_ticks(ticks);
}

int main(int argc, char **argv) {
    static const scenario all[] = {
        {"fork", play_fork},
        {"busy-fork", play_busy_fork},
        {"exec", play_exec},
        {"brood", play_brood},
        {"daemon", play_daemon},
        {"failed-exec", play_failed_exec},
        {0},
    };
    return play_scenario(all, argc, argv);
}
