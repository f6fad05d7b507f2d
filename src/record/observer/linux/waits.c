#include "record/observer/linux/waits.h"

#include <string.h>

#include "base/clock.h"
#include "record/observer/linux/wakers.h"

enum {
    FIRST_LOOK_NS = 250000,    // into a sleep
    RIVAL_SEARCH_NS = 2000000, // into a preemption
    HANDOVER_NS = 100000,      // from one thread leaving a processor to the next having it
    PASS_NS = 500000,          // for the looks of one pass
    LEAST_QUEUE_TIME_NS = 50000,
    PROCESSOR_LIMIT = 8192
};

// ---- Looking

static void forget_look(wait_watch *watch, observed_thread *thread) {
    wait_look *look = &thread->look;
    if (look->is_marked) unmark_awaited(watch->hooks, look->reason.futex);
    free(look->reason.object);
    ARRAY_FREE(look->stack.frames);
    *look = (wait_look){0};
}

static thread_id find_other_thread(const wait_watch *watch, const observed_thread *waiter,
                                   uint32_t tid) {
    const observed_thread *other = find_thread(watch->table, tid);
    return other && other != waiter ? other->id : (thread_id){0};
}

// A lock may change hands during a wait. Each reading stands until the wait is twice as old.
static void read_holder(wait_watch *watch, observed_thread *thread, int64_t now) {
    wait_look *look = &thread->look;
    if (now - thread->since < 2 * (look->holder_read_at - thread->since)) return;
    look->holder_read_at = now;
    thread_id holder =
        find_other_thread(watch, thread, read_lock_holder(thread->id, look->reason.futex));
    if (!holder.tid) return;
    look->ended_by = holder;
    look->reason.kind = WAIT_LOCK;
}

static bool is_still_in(const observed_thread *thread, const blocking_call *call) {
    blocking_call again;
    return find_blocking_call(thread->id, &again) == CALL_FOUND &&
           memcmp(call, &again, sizeof again) == 0;
}

static void read_queue_totals(observed_thread *thread, int64_t passed, observation_array *seen);

static void look_at(wait_watch *watch, observed_thread *thread) {
    forget_look(watch, thread);
    wait_look *look = &thread->look;
    blocking_call call;
    call_search search = find_blocking_call(thread->id, &call);
    int64_t now = jd_monotonic_ns();
    watch->is_refused |= search == CALL_HIDDEN;
    if (search != CALL_FOUND) return;

    raw_stack raw = {.top = {.pc = call.pc, .known = 1u << UNWIND_SP}};
    raw.top.values[UNWIND_SP] = call.sp;
    look->stack = read_stack(watch->table, thread, &raw, watch->is_polled);
    look->reason = find_wait_reason(thread->id, &call, &thread->last_call);
    look->time = watch->is_polled ? thread->since : now;
    look->ended_by = find_other_thread(watch, thread, look->reason.joined);
    if (look->ended_by.tid) look->reason.kind = WAIT_JOIN;
    else if (look->reason.kind == WAIT_LOCK || look->reason.may_be_mutex)
        read_holder(watch, thread, now);
    look->is_marked = watch->hooks && look->reason.futex;
    if (look->is_marked) mark_awaited(watch->hooks, look->reason.futex);
    // If it has run meanwhile, all that was read may be of another moment.
    if (!is_still_in(thread, &call)) forget_look(watch, thread);
    else if (!watch->is_polled) read_queue_totals(thread, now, NULL);
}

// These two return whether the thread needs to be seen to again.
static bool see_to_sleeper(wait_watch *watch, observed_thread *thread, int64_t now) {
    if (thread->look.time < thread->since) {
        if (now - thread->since < FIRST_LOOK_NS && thread->omitted < LONG_WAIT) return true;
        look_at(watch, thread);
    }
    if (thread->look.reason.kind != WAIT_LOCK) return false;
    read_holder(watch, thread, now);
    return true;
}

static bool see_to_preempted(wait_watch *watch, observed_thread *thread, int64_t now) {
    const processor_turn *turn =
        thread->processor < watch->turns.count ? &watch->turns.items[thread->processor] : NULL;
    if (!turn || thread->rival) return false;
    if (now - thread->since < RIVAL_SEARCH_NS || !turn->end) return true;
    thread->rival = find_rival(&watch->rivals, thread->processor, &watch->table->places);
    return !thread->rival;
}

void look_at_waits(wait_watch *watch) {
    int64_t began = jd_monotonic_ns(), now = began;
    size_t kept = 0;
    for (size_t i = 0; i < watch->stopped.count; i++) {
        observed_thread *thread = find_thread(watch->table, watch->stopped.items[i]);
        if (!thread) continue;
        if (!thread->has_state || thread->state == STATE_RUNNING) {
            thread->is_listed = false;
        } else if (now - began < PASS_NS) {
            thread->is_listed = thread->state == STATE_SLEEPING
                                    ? see_to_sleeper(watch, thread, now)
                                    : see_to_preempted(watch, thread, now);
            now = jd_monotonic_ns();
        }
        if (thread->is_listed) watch->stopped.items[kept++] = thread->id.tid;
    }
    watch->stopped.count = kept;
}

// ---- The time in the queue

static void count_turn(wait_watch *watch, observed_thread *thread, int64_t time) {
    queue_account *queue = &thread->queue;
    int64_t length = time - thread->since;
    if (watch->is_polled || time <= queue->read_at) return;
    queue->totals.turns++;
    queue->off += length;
    if (thread->state != STATE_SLEEPING || length < LONG_WAIT || length < queue->sleep) return;
    if (!queue->sleep) ARRAY_PUSH(watch->woken, thread->id.tid);
    queue->sleep = length;
    queue->observation = watch->table->seen->count;
}

static void set_runnable(observation_array *seen, size_t state, int64_t runnable) {
    observation *resumed = &seen->items[state];
    resumed->runnable = runnable;
    if (state && resumed[-1].kind == SEEN_WAIT && resumed[-1].thread.tid == resumed->thread.tid)
        resumed[-1].runnable = runnable;
}

// Of what the sum has grown by, the longest sleep gets all that no other stretch can have had.
static void read_queue_totals(observed_thread *thread, int64_t passed, observation_array *seen) {
    queue_account *queue = &thread->queue;
    scheduler_totals totals = {0};
    bool is_read = read_scheduler_totals(thread->id, &totals);
    int64_t now = jd_monotonic_ns();
    int64_t others = queue->off - queue->sleep;
    if (thread->state == STATE_PREEMPTED || totals.turns != queue->totals.turns)
        others += now - (thread->state == STATE_RUNNING ? passed : thread->since);
    int64_t runnable = LESSER(totals.queued - queue->totals.queued - others, queue->sleep);
    if (seen && is_read && queue->is_known && runnable >= LEAST_QUEUE_TIME_NS)
        set_runnable(seen, queue->observation, runnable);
    *queue = (queue_account){.is_known = is_read, .totals = totals, .read_at = now};
}

void find_queue_times(wait_watch *watch, int64_t passed) {
    int64_t began = jd_monotonic_ns();
    for (size_t i = 0; i < watch->woken.count; i++) {
        observed_thread *thread = find_thread(watch->table, watch->woken.items[i]);
        if (thread && jd_monotonic_ns() - began < PASS_NS)
            read_queue_totals(thread, passed, watch->table->seen);
        if (thread) thread->queue.sleep = 0;
    }
    watch->woken.count = 0;
}

// ---- The end of a wait

static processor_turn *turn_on(wait_watch *watch, uint32_t processor) {
    processor = LESSER(processor, PROCESSOR_LIMIT);
    ARRAY_COVER(watch->turns, processor);
    return &watch->turns.items[processor];
}

static void describe_sleep(wait_watch *watch, observed_thread *thread, observation *seen) {
    wait_look *look = &thread->look;
    work_wait(&thread->work, &look->stack);
    seen->wait.kind = look->reason.kind;
    seen->wait.call = look->reason.call;
    seen->wait.ended_by = look->ended_by;
    if (watch->hooks && !look->ended_by.tid) {
        time_range during = {thread->since, watch->is_polled ? INT64_MAX : seen->time};
        seen->wait.ended_by =
            find_waker(watch->hooks, thread->id, &look->reason, during, seen->time);
    }
    seen->stack = look->stack;
    seen->object = look->reason.object;
    look->stack = (call_stack){0};
    look->reason.object = NULL;
    forget_look(watch, thread);
}

// A short wait has a row if it was looked at, and with those before it makes up a long one.
static void observe_wait(wait_watch *watch, observed_thread *thread, int64_t time,
                         int64_t runnable) {
    int64_t length = time - thread->since;
    bool is_asleep = thread->state == STATE_SLEEPING;
    bool is_seen = is_asleep && thread->look.time >= thread->since && thread->look.time <= time;
    observation seen = {SEEN_WAIT, thread->id, time, runnable, .wait.start = thread->since};
    if (length < LONG_WAIT) {
        if (!is_asleep) return;
        seen.wait.omitted = thread->omitted;
        thread->omitted += length;
        if (!is_seen || thread->omitted < LONG_WAIT) return;
        thread->omitted = 0;
    }
    if (is_seen) describe_sleep(watch, thread, &seen);
    if (!is_asleep) {
        seen.wait.kind = WAIT_PROCESSOR;
        seen.object = thread->rival;
        thread->rival = NULL;
    }
    const processor_turn *before = turn_on(watch, thread->processor);
    if (!watch->is_polled && time - before->end < HANDOVER_NS &&
        before->thread.tid != thread->id.tid) {
        seen.wait.runs_first = before->thread;
        seen.wait.runs_first_since = before->start;
    }
    ARRAY_PUSH(*watch->table->seen, seen);
}

// ---- States

void enter_state(wait_watch *watch, observed_thread *thread, thread_state state, int64_t time,
                 int64_t runnable) {
    time = GREATER(time, thread->since);
    bool was_off = thread->has_state && thread->state != STATE_RUNNING;
    if (was_off && watch->has_stacks) observe_wait(watch, thread, time, runnable);
    if (was_off) count_turn(watch, thread, time);
    ARRAY_PUSH(*watch->table->seen,
               (observation){SEEN_STATE, thread->id, time, runnable, .state = state});
    // A look may have run ahead of the events, and be of a wait that is yet to come.
    if (thread->look.time <= time) forget_look(watch, thread);
    free(thread->rival);
    thread->rival = NULL;

    processor_turn *turn = turn_on(watch, thread->processor);
    if (state == STATE_RUNNING) *turn = (processor_turn){thread->id, time, 0};
    else if (turn->thread.tid == thread->id.tid) turn->end = time;
    thread->has_state = true;
    thread->state = state;
    thread->since = time;
    if (state == STATE_RUNNING || !watch->has_stacks || thread->is_listed) return;
    thread->is_listed = true;
    ARRAY_PUSH(watch->stopped, thread->id.tid);
}

void leave_state(wait_watch *watch, observed_thread *thread) {
    forget_look(watch, thread);
    free(thread->rival);
    thread->rival = NULL;
    thread->has_state = false;
    thread->queue = (queue_account){0};
}

void close_waits(wait_watch *watch, observed_thread *thread, int64_t time) {
    processor_turn *turn = turn_on(watch, thread->processor);
    if (turn->thread.tid == thread->id.tid && !turn->end) turn->end = time;
    if (thread->has_state && thread->state != STATE_RUNNING && watch->has_stacks)
        observe_wait(watch, thread, GREATER(time, thread->since), 0);
    leave_state(watch, thread);
}

void wait_watch_free(wait_watch *watch) {
    ARRAY_FREE(watch->turns);
    ARRAY_FREE(watch->stopped);
    ARRAY_FREE(watch->woken);
    rival_search_free(&watch->rivals);
}
