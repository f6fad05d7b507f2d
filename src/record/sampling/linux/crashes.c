#include "record/sampling/linux/crashes.h"

#include <string.h>

#include "base/clock.h"
#include "store/process_end.h"

// For a program's own handler to report a crash, and to have the program ended in some other way
// than by exiting itself.
#define HANDLER_PATIENCE (2 * SECONDS)

// Of the thread that had the id at that time.
static fatal_signal *find_signal(fatal_signals *signals, thread_id thread, int64_t time) {
    for (size_t i = signals->count; i-- > 0;) {
        fatal_signal *each = &signals->items[i];
        if (each->seen.thread.tid == thread.tid && each->thread_end >= time) return each;
    }
    return NULL;
}

// What a thread says of its signal may be read after its end, and a polled end may have an earlier
// time.
static fatal_signal *find_last_signal(fatal_signals *signals, thread_id thread) {
    fatal_signal *found = find_signal(signals, thread, INT64_MIN);
    return found && found->seen.thread.pid == thread.pid ? found : NULL;
}

static void remove_signal(fatal_signals *signals, fatal_signal *found) {
    if (!found || found->has_ended_program) return;
    observation_free(&found->seen);
    signals->count--;
    memmove(found, found + 1, (size_t)(signals->items + signals->count - found) * sizeof *found);
}

void forget_signal(fatal_signals *signals, thread_id thread) {
    remove_signal(signals, find_last_signal(signals, thread));
}

void keep_signal(fatal_signals *signals, observation *seen, uint32_t track) {
    remove_signal(signals, find_signal(signals, seen->thread, seen->time));
    ARRAY_PUSH(*signals, (fatal_signal){*seen, track, INT64_MAX, false});
    seen->stack = (call_stack){0};
}

void note_exit_in_handler(fatal_signals *signals, thread_id thread, int64_t time) {
    fatal_signal *found = find_signal(signals, thread, time);
    if (found) found->has_ended_program = true;
}

void note_thread_end(fatal_signals *signals, thread_id thread, int64_t time) {
    fatal_signal *found = find_signal(signals, thread, time);
    if (found) found->thread_end = time;
}

static bool is_crash(const fatal_signal *fatal, process_end end, int64_t origin) {
    if (fatal->has_ended_program || process_crashed(end)) return true;
    int64_t ended = end.time >= 0 ? end.time + origin : fatal->thread_end;
    return !process_succeeded(end) && end.kind != END_RUNNING &&
           ended - fatal->seen.time < HANDLER_PATIENCE;
}

void keep_crashes(fatal_signals *signals, const catalog *all, int64_t origin) {
    jd_map crashed = {0};
    for (size_t i = 0; i < signals->count; i++) {
        fatal_signal *fatal = &signals->items[i];
        uint32_t process = catalog_get_track(all, fatal->track)->process;
        process_end end = catalog_process_end(catalog_get_process(all, process));
        if (jd_map_get(&crashed, process) || !is_crash(fatal, end, origin)) {
            observation_free(&fatal->seen);
            continue;
        }
        signals->items[crashed.count] = *fatal;
        jd_map_put(&crashed, process, 1);
    }
    signals->count = crashed.count;
    jd_map_free(&crashed);
}
