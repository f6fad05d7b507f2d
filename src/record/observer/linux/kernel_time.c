#include "record/observer/linux/kernel_time.h"

#include "base/macros.h"

void kernel_time_run(kernel_time *account, int64_t time, uint32_t processor) {
    account->is_running = true;
    account->since = time;
    account->processors |= UINT64_C(1) << processor % 64;
}

// Timers jitter, but a sample that is half a period late means that one was left out.
static bool misses_sample(const kernel_time *account, int64_t ran) {
    return ran >= account->period + account->period / 2;
}

// In whole periods, which keeps in step with the timer.
time_range kernel_time_so_far(kernel_time *account, int64_t time) {
    int64_t missed = (time - account->since - account->period / 4) / account->period;
    if (!account->is_running || missed <= 0) return (time_range){0};
    time_range found = {account->since, account->since + missed * account->period};
    account->since = found.to;
    return found;
}

time_range kernel_time_sample(kernel_time *account, int64_t time) {
    int64_t ran = account->is_running ? time - account->since : account->period;
    time_range found = {0};
    if (misses_sample(account, ran)) found = (time_range){account->since, time - account->period};
    else account->unaccounted += ran - account->period;
    account->is_running = true;
    account->since = time;
    return found;
}

// A thread that runs in short turns shows no gap in any one of them. What they lack in all is put
// at the end of the turn in which it has become more than the timers can hold.
time_range kernel_time_stop(kernel_time *account, int64_t time) {
    if (!account->is_running) return (time_range){0};
    account->is_running = false;
    int64_t ran = GREATER(time - account->since, 0);
    if (misses_sample(account, ran)) return (time_range){account->since, time};
    account->unaccounted += ran;
    int64_t held = account->period * GREATER(__builtin_popcountll(account->processors), 1);
    int64_t length = LESSER(account->unaccounted - held, ran);
    if (length <= 0) return (time_range){0};
    account->unaccounted -= length;
    return (time_range){time - length, time};
}
