// Jumps out of zones and out of the library. Each scenario ends with 1,000 zones called "after".
// With UNSEEN set, it jumps as a module does that was loaded late: not by an import that the
// library has redirected.
#include <dlfcn.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>
#include <ucontext.h>

#include "scenario.h"

#define NOT_INLINED __attribute__((noinline))

// ---- longjmp out of zones

static jmp_buf on_error;
static void (*unseen_longjmp)(jmp_buf, int);

static void fail(void) {
    if (unseen_longjmp) unseen_longjmp(on_error, 1);
    longjmp(on_error, 1);
}

NOT_INLINED static void parse(long number, bool fails) {
    JUDDER_ZONE_WITH(zone, "default", "parse", 0);
    judder_zone_int(zone, "number", number);
    if (fails) fail();
}

NOT_INLINED static void try_to_parse(long number, bool fails) {
    if (!setjmp(on_error)) parse(number, fails);
}

static void render(long number) {
    JUDDER_ZONE_WITH(zone, "default", "render", 0);
    judder_zone_int(zone, "number", number);
    make_ticks(1);
}

static void play_always(long times) {
    for (long i = 0; i < times; i++) try_to_parse(i, true);
}

// Nothing follows that lies further out on the stack.
static void play_always_and_exit(long times) {
    play_always(times);
    exit(0);
}

static void play_sometimes(long times) {
    for (long i = 0; i < times; i++) {
        try_to_parse(i, i % 2);
        render(i);
    }
}

// Most of its jumps pass no event, as when Lua switches coroutines.
static void play_mostly_quiet(long times) {
    JUDDER_ZONE("frame");
    for (volatile long i = 0; i < 4 * times; i++) {
        if (setjmp(on_error)) continue;
        if (i % 4 == 2) parse(i, true);
        fail();
    }
    render(0);
}

static void play_in_frames(long times) {
    for (long i = 0; i < times; i++) {
        JUDDER_ZONE("frame");
        try_to_parse(i, i % 2);
        render(i);
    }
}

static void play_in_one_zone(long times) {
    JUDDER_ZONE("loop");
    play_sometimes(times);
}

static void play_until_killed(long times) {
    for (long i = 0; i < times; i++) {
        JUDDER_FRAME();
        try_to_parse(i, i % 2);
        render(i);
    }
    raise(SIGKILL);
}

// The one leak comes when the site's first uses are long past.
static void play_once(long times) {
    for (long i = 0; i < times; i++) {
        try_to_parse(i, i == 10);
        render(i);
    }
}

static void play_once_in_frames(long times) {
    for (long i = 0; i < times; i++) {
        JUDDER_FRAME();
        try_to_parse(i, i == 10);
        render(i);
    }
}

static void play_once_and_exit(long times) {
    JUDDER_ZONE("main");
    play_once_in_frames(times);
    exit(0);
}

static void *leak_once(void *times) {
    play_once(*(long *)times);
    return NULL;
}

static void play_once_on_thread(long times) { join_thread(start_thread(leak_once, &times)); }

NOT_INLINED static void call_by_name(const char *name, bool fails) {
    JUDDER_ZONE_DYNAMIC(zone, "default", name);
    if (fails) fail();
}

static void play_dynamic(long times) {
    for (volatile long i = 0; i < times; i++) {
        JUDDER_FRAME();
        if (!setjmp(on_error)) call_by_name((char[]){(char)('a' + i % 3), 0}, i / 3 == 3);
    }
}

// As an interpreter's prompt does, it calls setjmp once, before any zone.
static void play_one_setjmp(long times) {
    static long done;
    (void)setjmp(on_error);
    if (done++ < times) parse(done, true);
}

// Each level saves the buffer of the one around it, and passes the error on.
NOT_INLINED static void protect(long levels) { // NOLINT(misc-no-recursion)
    JUDDER_ZONE("level");
    if (levels < 0) return;
    if (!levels) fail();
    jmp_buf outer;
    memcpy(outer, on_error, sizeof outer);
    if (!setjmp(on_error)) protect(levels - 1);
    memcpy(on_error, outer, sizeof outer);
    make_ticks(1);
    fail();
}

static void play_passed_on(long times) {
    for (volatile long i = 0; i < times; i++)
        if (!setjmp(on_error)) protect(2);
}

static void play_ended_after_jump(long times) {
    static judder_zone attempt;
    for (volatile long i = 0; i < times; i++) {
        if (!setjmp(on_error)) {
            JUDDER_BEGIN(zone, "attempt");
            attempt = zone;
            parse(i, true);
        }
        render(i);
        JUDDER_END(attempt);
    }
}

NOT_INLINED static void skip_end(void) {
    JUDDER_BEGIN(zone, "attempt");
    fail();
}

static void play_never_ended(long times) {
    for (volatile long i = 0; i < times; i++) {
        JUDDER_FRAME();
        if (!setjmp(on_error)) skip_end();
        render(i);
    }
}

// ---- A fiber that is switched by longjmp while it has a zone open

static jmp_buf in_scheduler, in_fiber;

// By its symbol, since a fortified longjmp refuses to go to another stack.
extern void switch_stacks(jmp_buf to, int value) __asm__("_longjmp");

static void run_fiber(void) {
    for (;;) {
        JUDDER_ZONE("job");
        if (!setjmp(in_fiber)) switch_stacks(in_scheduler, 1);
    }
}

static void play_fiber(long times) {
    static char stack[1 << 17];
    static ucontext_t fiber;
    REQUIRE(getcontext(&fiber) == 0);
    fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&fiber, run_fiber, 0);
    if (!setjmp(in_scheduler)) setcontext(&fiber);
    for (volatile long i = 1; i < times; i++)
        if (!setjmp(in_scheduler)) switch_stacks(in_fiber, 1);
    exit(0);
}

// ---- Sound programs that end with a zone open within itself

static void descend(long levels, void (*at_bottom)(void)) { // NOLINT(misc-no-recursion)
    JUDDER_ZONE("level");
    for (int i = 0; i < 5; i++) JUDDER_FRAME();
    if (levels > 1) descend(levels - 1, at_bottom);
    else if (at_bottom) at_bottom();
}

static void leave(void) { exit(0); }

static void play_crash_in_recursion(long levels) { descend(levels, abort); }

static void play_exit_in_recursion(long levels) { descend(levels, leave); }

NOT_INLINED static void mark_frames(void) {
    for (int i = 0; i < 5; i++) JUDDER_FRAME();
    make_ticks(1);
}

// The same marks come first without the zone, and then within it.
static void play_exit_in_later_zone(long times) {
    (void)times;
    mark_frames();
    JUDDER_ZONE("level");
    mark_frames();
    exit(0);
}

// ---- Jumps out of signal handlers

static sigjmp_buf on_timeout;
static volatile sig_atomic_t handler_has_zone;

static void leave_handler(void) {
    // The C library's longjmp restores a saved signal mask too.
    if (unseen_longjmp) unseen_longjmp(on_timeout, 1);
    siglongjmp(on_timeout, 1);
}

static void jump(int number) {
    (void)number;
    if (!handler_has_zone) leave_handler();
    JUDDER_ZONE("handler");
    leave_handler();
}

static void handle_alarms(int flags) {
    struct sigaction action = {.sa_handler = jump, .sa_flags = flags};
    REQUIRE(sigaction(SIGALRM, &action, NULL) == 0);
}

static void mask_alarms(int how) {
    sigset_t alarms;
    sigemptyset(&alarms);
    sigaddset(&alarms, SIGALRM);
    REQUIRE(pthread_sigmask(how, &alarms, NULL) == 0);
}

NOT_INLINED static void step_until_timeout(bool restores_mask) {
    if (sigsetjmp(on_timeout, restores_mask)) return;
    mask_alarms(SIG_UNBLOCK);
    REQUIRE(setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 50}}, NULL) == 0);
    for (;;) {
        JUDDER_ZONE("step");
    }
}

static void time_out(long times, bool restores_mask) {
    for (long i = 0; i < times; i++) {
        JUDDER_ZONE("guard");
        step_until_timeout(restores_mask);
    }
}

static void play_timeouts(long times) {
    handle_alarms(0);
    time_out(times, true);
}

static void play_nodefer(long times) {
    handle_alarms(SA_NODEFER);
    time_out(times, false);
}

static void play_left_blocked(long times) {
    handle_alarms(0);
    time_out(times, false);
}

static void play_signal_stack(long times) {
    static char stack[1 << 17];
    REQUIRE(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL) == 0);
    handler_has_zone = true;
    handle_alarms(SA_ONSTACK);
    time_out(times, true);
}

static void play_handler_zone(long times) {
    handler_has_zone = true;
    play_timeouts(times);
}

static void *time_out_on_thread(void *times) {
    play_left_blocked(*(long *)times);
    return NULL;
}

static void play_on_thread(long times) {
    mask_alarms(SIG_BLOCK);
    join_thread(start_thread(time_out_on_thread, &times));
}

static void play_unguarded(long times) {
    handle_alarms(0);
    for (long i = 0; i < times; i++) step_until_timeout(true);
}

// ---- A jump out of a callback of the statistics

static void fail_in_visit(void *context, const judder_stats_row *row) {
    (void)context, (void)row;
    longjmp(on_error, 1);
}

NOT_INLINED static void try_to_visit(void) {
    if (!setjmp(on_error)) judder_stats_visit("", fail_in_visit, NULL);
}

static void play_visits(long times) {
    for (long i = 0; i < times; i++) {
        make_ticks(1);
        try_to_visit();
    }
}

int main(int argc, char **argv) {
    static const scenario all[] = {
        {"always", play_always},
        {"always-and-exit", play_always_and_exit},
        {"sometimes", play_sometimes},
        {"in-frames", play_in_frames},
        {"in-one-zone", play_in_one_zone},
        {"until-killed", play_until_killed},
        {"once", play_once},
        {"once-in-frames", play_once_in_frames},
        {"once-and-exit", play_once_and_exit},
        {"once-on-thread", play_once_on_thread},
        {"dynamic", play_dynamic},
        {"mostly-quiet", play_mostly_quiet},
        {"one-setjmp", play_one_setjmp},
        {"passed-on", play_passed_on},
        {"ended-after-jump", play_ended_after_jump},
        {"never-ended", play_never_ended},
        {"fiber", play_fiber},
        {"exit-in-later-zone", play_exit_in_later_zone},
        {"crash-in-recursion", play_crash_in_recursion},
        {"exit-in-recursion", play_exit_in_recursion},
        {"timeouts", play_timeouts},
        {"nodefer", play_nodefer},
        {"left-blocked", play_left_blocked},
        {"signal-stack", play_signal_stack},
        {"handler-zone", play_handler_zone},
        {"on-thread", play_on_thread},
        {"unguarded", play_unguarded},
        {"visits", play_visits},
        {0},
    };
    if (getenv("UNSEEN")) *(void **)&unseen_longjmp = dlsym(RTLD_DEFAULT, "longjmp");
    play_scenario(all, argc, argv);
    for (int i = 0; i < 1000; i++) {
        JUDDER_ZONE("after");
    }
    return 0;
}
