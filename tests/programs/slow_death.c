// A child marks frames and is killed. Its parent then holds it on its way out, as freeing
// gigabytes or dumping a core would. It prints "held", and lets go at a line of input.
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "scenario.h"

static void mark_frames_and_die(void) {
    for (int frame = 0; frame <= 10; frame++) {
        JUDDER_FRAME();
        make_ticks(1);
    }
    REQUIRE(ptrace(PTRACE_TRACEME, 0, 0L, 0L) == 0);
    raise(SIGTERM);
}

static int wait_for(pid_t child) {
    int status;
    REQUIRE(waitpid(child, &status, 0) == child);
    return status;
}

int main(void) {
    pid_t child = fork();
    REQUIRE(child >= 0);
    if (!child) mark_frames_and_die();
    REQUIRE(WIFSTOPPED(wait_for(child)));
    REQUIRE(ptrace(PTRACE_SETOPTIONS, child, 0L, (long)PTRACE_O_TRACEEXIT) == 0);
    REQUIRE(ptrace(PTRACE_CONT, child, 0L, (long)SIGTERM) == 0);
    REQUIRE(wait_for(child) >> 16 == PTRACE_EVENT_EXIT);
    puts("held");
    fflush(stdout);
    REQUIRE(getchar() == '\n');
    REQUIRE(ptrace(PTRACE_CONT, child, 0L, 0L) == 0);
    REQUIRE(WIFSIGNALED(wait_for(child)));
}
