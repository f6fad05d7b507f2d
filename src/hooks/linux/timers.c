#include "hooks/linux/timers.h"

#include <sys/resource.h>
#include <time.h>

#include "hooks/linux/area.h"
#include "hooks/linux/copies.h"
#include "hooks/linux/machine.h"
#include "hooks/linux/masks.h"
#include "hooks/linux/threads.h"

enum { SECOND_NS = 1000000000 };

static _Atomic bool is_held;
static _Atomic int timers[THREAD_LIMIT]; // the kernel's id plus 1, or 0
static PER_THREAD int64_t reported_ns, reported_faults;

void take_timer_signal(void) {
    is_held = true;
    set_hideable(TIMER_SIGNAL, true);
}

bool holds_timer_signal(void) { return is_held; }

void give_up_timer_signal(void) {
    if (!is_held || is_unknown_child()) return;
    is_held = false;
    set_hideable(TIMER_SIGNAL, false);
    for (size_t place = 0; place < THREAD_LIMIT; place++) stop_timer(place);
    discard_pending_tick();
    update_hidden_signals();
}

// ---- A thread's timer

static int64_t cpu_time(void) {
    struct timespec used = {0};
    KERNEL(clock_gettime, CLOCK_THREAD_CPUTIME_ID, &used);
    return used.tv_sec * SECOND_NS + used.tv_nsec;
}

static int64_t page_faults(void) {
    struct rusage usage = {0};
    KERNEL(getrusage, RUSAGE_THREAD, &usage);
    return usage.ru_minflt + usage.ru_majflt;
}

void start_timer(size_t place) {
    const stack_copies *area = sampling_area;
    if (!area || !is_held) return;
    // After an exec, the thread's counts go on from those of the earlier program.
    reported_ns = cpu_time();
    reported_faults = page_faults();
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = TIMER_SIGNAL,
                             .sigev_value.sival_ptr = &is_held};
    event._sigev_un._tid = (pid_t)own_tid();
    int id = 0;
    if (KERNEL(timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &id) != 0) return;
    struct timespec period = {area->period / SECOND_NS, area->period % SECOND_NS};
    struct itimerspec times = {period, period};
    KERNEL(timer_settime, id, 0, &times);
    timers[place] = id + 1;
    if (!is_held) stop_timer(place); // another thread has given the signal up meanwhile
}

void stop_timer(size_t place) {
    int timer = timers[place] ? atomic_exchange(&timers[place], 0) : 0;
    if (timer) KERNEL(timer_delete, timer - 1);
}

void forget_timer(size_t place) { timers[place] = 0; }

// ---- Its signal

bool is_from_timer(const siginfo_t *info) {
    return info->si_signo == TIMER_SIGNAL && info->si_code == SI_TIMER &&
           info->si_value.sival_ptr == &is_held;
}

void on_tick(const ucontext_t *context) {
    stack_copy *copy = is_held ? claim_slot(COPY_TIMER) : NULL;
    if (!copy) return;
    int64_t used = cpu_time(), faults = page_faults();
    copy->cpu_ns = used - reported_ns;
    copy->page_faults = (uint64_t)(faults - reported_faults);
    copy->is_after_system_call = is_after_system_call(context);
    copy_context(copy, context);
    post_slot(copy, false);
    reported_ns = used;
    reported_faults = page_faults(); // the first use of a slot's pages is no fault of the program's
}

void discard_pending_tick(void) {
    signal_bits wanted = SIGNAL_BIT(TIMER_SIGNAL);
    siginfo_t info = {0};
    struct timespec no_time = {0};
    if (KERNEL(rt_sigtimedwait, &wanted, &info, &no_time, sizeof wanted) != TIMER_SIGNAL) return;
    if (!is_from_timer(&info)) send_again(&info);
}
