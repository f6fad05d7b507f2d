// doomed HOW: works for a moment and then crashes, without the client. Its handler, if it has one,
// prints "handled" and then ends the program by exiting, raising or aborting, or jumps away.
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))

static const char *how;
static volatile uintptr_t bad_address = 24;
static void (*volatile callback)(void);
static volatile long result;
static sigjmp_buf safety;

static bool is(const char *way) { return strcmp(how, way) == 0; }

// NOLINTBEGIN(bugprone-signal-handler,cert-sig30-c,cert-msc54-cpp)
static void handle(int number) {
    if (write(STDOUT_FILENO, "handled\n", 8) != 8 || is("exiting")) _exit(3);
    if (is("aborting")) abort();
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
    while (clock() < CLOCKS_PER_SEC / (is("jumping") ? 5 : 50)) continue;
    if (is("null")) callback();
    else if (is("overflowing")) recurse(0);
    else damage();
    result++;
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    how = argv[1];
    if (is("exiting") || is("raising") || is("aborting") || is("jumping")) signal(SIGSEGV, handle);
    if (!sigsetjmp(safety, 1)) update();
    return 1;
}
