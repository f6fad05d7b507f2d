// Follows the steps on its command line, so that a test can act at known points in between.
//
//   ticks=N      makes N zones named "tick"
//   begin=NAME   opens a zone
//   end          closes the innermost
//   frame=SET    marks a frame; SET is "default", or anything else for an awkward name
//   name=NAME    names the thread
//   say=TEXT     prints a line
//   wait=LABEL   prints "LABEL PID" and waits for SIGUSR1
//   catch        from now on, answers SIGINT by printing "interrupted"
//   sleep=MS, exit=STATUS, _exit=STATUS, kill, segv, abort
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "scenario.h"

enum { LIFETIME_S = 150 }; // so that a failed test leaves nothing behind for long

static char **steps;

static long number(const char *text) { return strtol(text, NULL, 10); }

static void wait_for_test(const char *label) {
    sigset_t go;
    sigemptyset(&go);
    sigaddset(&go, SIGUSR1);
    sigprocmask(SIG_BLOCK, &go, NULL);
    printf("%s %d\n", label, getpid());
    while (sigwaitinfo(&go, NULL) != SIGUSR1) continue;
}

static void on_interrupt(int number) {
    static const char line[] = "interrupted\n";
    if (write(STDOUT_FILENO, line, sizeof line - 1) < 0) _exit(128 + number);
}

// Sanitizers would take a null pointer, or the signal, for a finding.
static void fault(void) {
    signal(SIGSEGV, SIG_DFL);
    volatile char *forbidden = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *forbidden = 1;
}

static void mark_frame(const char *set) {
    if (strcmp(set, "default") == 0) JUDDER_FRAME();
    else JUDDER_FRAME_NAMED("a,\"b\"\n\033[2J");
}

static void follow_steps(void) {
    while (*steps) {
        char *value = *steps++;
        const char *step = strsep(&value, "=");
        if (strcmp(step, "end") == 0) return;
        if (strcmp(step, "catch") == 0) signal(SIGINT, on_interrupt);
        else if (strcmp(step, "kill") == 0) raise(SIGKILL);
        else if (strcmp(step, "segv") == 0) fault();
        else if (strcmp(step, "abort") == 0) abort();
        else if (!value) _exit(BROKEN_TEST);
        else if (strcmp(step, "ticks") == 0) make_ticks(number(value));
        else if (strcmp(step, "frame") == 0) mark_frame(value);
        else if (strcmp(step, "name") == 0) judder_thread_name(value, value);
        else if (strcmp(step, "say") == 0) puts(value);
        else if (strcmp(step, "wait") == 0) wait_for_test(value);
        else if (strcmp(step, "sleep") == 0) sleep_ms(number(value));
        else if (strcmp(step, "exit") == 0) exit((int)number(value));
        else if (strcmp(step, "_exit") == 0) _exit((int)number(value));
        else {
            REQUIRE(strcmp(step, "begin") == 0);
            JUDDER_ZONE_DYNAMIC(zone, "default", value);
            follow_steps();
        }
    }
}

int main(int argc, char **argv) {
    REQUIRE(argc > 0);
    alarm(LIFETIME_S);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    setvbuf(stdout, NULL, _IOLBF, 0);
    steps = argv + 1;
    follow_steps();
    return 0;
}
