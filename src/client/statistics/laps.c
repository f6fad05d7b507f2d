#include "client/statistics/laps.h"

#include <judder/judder.h>

#include "base/macros.h"
#include "client/lock.h"

static atomic_bool is_running;
static spin_lock laps_lock; // held only with signals blocked
static lap_state state;

// The thread that began the running lap, by the address of its `own_mark`. Only its printing holds
// the lap up.
static THREAD_LOCAL char own_mark;
static const char *pacer;

bool jd_laps_are_running(void) { return is_running; }

lap_state jd_laps_read(void) {
    jd_lock(&laps_lock);
    lap_state copy = state;
    jd_unlock(&laps_lock);
    return copy;
}

bool jd_lap_outranks(const lap *one, const lap *other) {
    if (one->is_frame != other->is_frame) return one->is_frame;
    return one->to - one->from - one->excluded > other->to - other->from - other->excluded;
}

static void end_lap(int64_t now, bool at_mark) {
    lap ended = state.running;
    ended.to = GREATER(now, ended.from);
    ended.is_frame &= at_mark;
    ended.number = ended.is_frame ? state.frames++ : state.intervals;
    if (jd_lap_outranks(&ended, &state.worst)) state.worst = ended;
    state.running = (lap){.from = ended.to, .is_frame = at_mark};
    pacer = &own_mark;
}

void jd_laps_mark_frame(uint64_t ticks) {
    if (!is_running) return;
    signal_guard guard;
    jd_os_block_signals(&guard);
    jd_lock(&laps_lock);
    if (is_running) end_lap((int64_t)ticks, true);
    jd_unlock(&laps_lock);
    jd_os_restore_signals(&guard);
}

void jd_laps_start(int64_t now) {
    jd_lock(&laps_lock);
    state.running = (lap){.from = now};
    pacer = &own_mark;
    is_running = true;
    jd_unlock(&laps_lock);
}

void jd_laps_stop(int64_t now) {
    jd_lock(&laps_lock);
    end_lap(now, false);
    state.intervals++;
    is_running = false;
    jd_unlock(&laps_lock);
}

void jd_laps_clear(int64_t now) {
    jd_lock(&laps_lock);
    state = (lap_state){.running.from = now};
    jd_unlock(&laps_lock);
}

void jd_laps_exclude(int64_t from, int64_t to) {
    jd_lock(&laps_lock);
    if (pacer == &own_mark)
        state.running.excluded += GREATER(to - GREATER(from, state.running.from), 0);
    jd_unlock(&laps_lock);
}

void jd_laps_after_fork(int64_t now) {
    jd_unlock(&laps_lock);
    jd_laps_clear(now);
}
