// doomed HOW: works for a moment and then crashes, without the client. Its handler, if it has one,
// prints "handled" and then ends the program by exiting, raising or aborting, or leaves by a jump
// or a switch of context.
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define APART __attribute__((noinline))

static const char *how;
static volatile uintptr_t bad_address = 24;
static void (*volatile callback)(void);
static volatile long result;
static sigjmp_buf safety;
static ucontext_t shelter;

static bool is(const char *way) { return strcmp(how, way) == 0; }

// NOLINTBEGIN(bugprone-signal-handler,cert-sig30-c,cert-msc54-cpp)
static void handle(int number) {
    if (write(STDOUT_FILENO, "handled\n", 8) != 8 || is("exiting")) _exit(3);
    if (is("hiding")) _exit(0);
    if (is("aborting")) abort();
    if (is("switching")) setcontext(&shelter);
    if (is("jumping")) siglongjmp(safety, 1);
    signal(number, SIG_DFL);
    raise(number);
}
// NOLINTEND(bugprone-signal-handler,cert-sig30-c,cert-msc54-cpp)

APART static void damage(void) {
    volatile int *target = (volatile int *)bad_address; // NOLINT(performance-no-int-to-ptr)
    *target = 1;
}

APART static void recurse(long depth) { // NOLINT(misc-no-recursion)
    volatile long room[64] = {depth};
    if (result >= 0) recurse(depth + 1);
    result += room[0];
}

APART static void update(void) {
    while (clock() < CLOCKS_PER_SEC / (is("jumping") || is("switching") ? 5 : 50))
        for (int i = 0; i < 100000; i++) result++;
    if (is("null")) callback();
    else if (is("overflowing")) recurse(0);
    else damage();
    result++;
}

static void *outlive(void *first) {
    pthread_join(*(pthread_t *)first, NULL);
    update();
    return NULL;
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    how = argv[1];
    if (strstr("exiting hiding raising aborting jumping switching", how)) signal(SIGSEGV, handle);
    static pthread_t first, second;
    first = pthread_self();
    if (is("orphaned") && pthread_create(&second, NULL, outlive, &first) == 0) pthread_exit(NULL);
    static volatile bool has_begun;
    getcontext(&shelter);
    if (has_begun) return 1;
    has_begun = true;
    if (!sigsetjmp(safety, 1)) update();
    return 1;
}
