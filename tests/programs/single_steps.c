// Interrupts the client at chosen instructions, by way of x86's trap flag.
//
// The client cannot block SIGTRAP, so the handler does nothing where SIGALRM would have had to
// wait.
#include <setjmp.h>
#include <signal.h>
#include <sys/wait.h>
#include <ucontext.h>

#include "scenario.h"

#ifdef __x86_64__

enum { TRAP_FLAG = 0x100, AFTERWARDS = 100 };

static sigjmp_buf target;
static volatile long steps_left, handled;
static volatile sig_atomic_t is_stepping;

static bool takes_step(ucontext_t *interrupted) {
    if (is_stepping) interrupted->uc_mcontext.gregs[REG_EFL] |= TRAP_FLAG;
    else interrupted->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
    return is_stepping && !sigismember(&interrupted->uc_sigmask, SIGALRM);
}

static void handle_steps(void (*handler)(int, siginfo_t *, void *), int flags) {
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags};
    REQUIRE(sigaction(SIGTRAP, &action, NULL) == 0);
}

// Past the small blocks, and two zones short of the end of a large one. The clock may end a block
// early, and with another clock the inline path has no room at all.
static void fill_block(void) {
    make_ticks(1000);
    while (judder_thread_writer_->cursor + 32 < judder_thread_writer_->limit) make_ticks(1);
}

static void step_through_change_of_block(void) {
    is_stepping = true;
    raise(SIGTRAP);
    make_ticks(4);
    is_stepping = false;
}

static void make_afterwards(void) {
    for (int i = 0; i < AFTERWARDS; i++) {
        JUDDER_ZONE("after");
    }
}

// ---- A jump

static void jump_when_due(int number, siginfo_t *details, void *context) {
    (void)number, (void)details;
    if (takes_step(context) && steps_left-- == 0) siglongjmp(target, 1);
}

// Returns false if there are fewer instructions.
static bool jump_at(long step) {
    JUDDER_ZONE("guard");
    fill_block();
    steps_left = step;
    if (!sigsetjmp(target, 1)) step_through_change_of_block();
    is_stepping = false;
    return steps_left < 0;
}

static void play_one_jump(long step) {
    handle_steps(jump_when_due, 0);
    bool has_jumped = jump_at(step);
    make_afterwards();
    make_ticks(5000);
    make_afterwards();
    exit(has_jumped ? 0 : 1);
}

// The first jump of a process is the one that finds signals unblocked. Prints how many there were.
static void play_first_jumps(long stride) {
    long children = 0;
    for (int status = 0; status == 0; children++) {
        pid_t child = fork();
        if (!child) play_one_jump(children * stride);
        REQUIRE(waitpid(child, &status, 0) == child && WIFEXITED(status));
    }
    printf("%ld\n", children);
}

static void play_all_jumps(long stride) {
    handle_steps(jump_when_due, 0);
    long rounds = 0;
    for (bool has_jumped = true; has_jumped; rounds++) {
        has_jumped = jump_at(rounds * stride);
        make_afterwards();
    }
    printf("%ld\n", rounds);
}

// ---- A handler that returns, which must never be taken for one that has jumped

static void make_zone_when_due(int number, siginfo_t *details, void *context) {
    (void)number, (void)details;
    if (!takes_step(context) || steps_left-- != 0) return;
    JUDDER_ZONE("handler");
    handled++;
}

static void interrupt_everywhere(long stride, int flags) {
    handle_steps(make_zone_when_due, flags);
    for (long step = 0; steps_left <= 0; step += stride) {
        fill_block();
        steps_left = step;
        step_through_change_of_block();
    }
    printf("%ld\n", handled);
}

static void play_returns(long stride) { interrupt_everywhere(stride, 0); }

static void play_returns_nodefer(long stride) { interrupt_everywhere(stride, SA_NODEFER); }

static void play_returns_on_signal_stack(long stride) {
    char stack[1 << 17];
    REQUIRE(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL) == 0);
    interrupt_everywhere(stride, SA_ONSTACK | SA_NODEFER);
}

int main(int argc, char **argv) {
    static const scenario all[] = {
        {"one-jump", play_one_jump},
        {"first-jumps", play_first_jumps},
        {"all-jumps", play_all_jumps},
        {"returns", play_returns},
        {"returns-nodefer", play_returns_nodefer},
        {"returns-on-signal-stack", play_returns_on_signal_stack},
        {0},
    };
    return play_scenario(all, argc, argv);
}

#else

int main(void) { return BROKEN_TEST; }

#endif
