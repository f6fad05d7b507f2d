#include "record/observer/linux/wakers.h"

#include <string.h>

#include "base/clock.h"
#include "record/observer/linux/descriptors.h"

enum { NOTES_SEARCHED = 512, DESCRIPTORS_TRIED = 4 };

// A wait that can time out was not ended by a note that is much older than its end.
#define WAKE_UP_LIMIT (5 * MILLISECONDS)

void mark_awaited(stack_copies *hooks, uint64_t futex) { hooks->awaited[awaited_mark(futex)]++; }

void unmark_awaited(stack_copies *hooks, uint64_t futex) { hooks->awaited[awaited_mark(futex)]--; }

static bool read_note(const stack_copies *hooks, uint64_t number, wake_note *copy) {
    const wake_note *note = &hooks->notes[number % WAKE_NOTES];
    if (note->serial != number + 1) return false;
    *copy = (wake_note){0, note->time, note->pid, note->tid, note->object, note->size};
    atomic_thread_fence(memory_order_acquire);
    return note->serial == number + 1;
}

static bool is_about_pipes(const wait_reason *reason) {
    if (!reason->object || reason->is_for_room) return false;
    return (reason->kind == WAIT_PIPE || strstr(reason->object, "pipe:[") ||
            strstr(reason->object, "eventfd:["));
}

static bool is_write_to(const wake_note *note, thread_id waiter, const wait_reason *reason) {
    wait_kind kind = WAIT_FILE;
    // The thread itself may have ended since.
    char *name = describe_descriptor((thread_id){note->pid, note->pid}, (int)note->object, &kind);
    bool is_same = name && kind == WAIT_PIPE && strstr(reason->object, name) &&
                   (note->pid == waiter.pid || strncmp(name, "eventfd:", strlen("eventfd:")) != 0);
    free(name);
    return is_same;
}

thread_id find_waker(const stack_copies *hooks, thread_id waiter, const wait_reason *reason,
                     time_range during, int64_t end) {
    if (!reason->futex && !is_about_pipes(reason)) return (thread_id){0};
    if (reason->has_timeout) during.from = GREATER(during.from, end - WAKE_UP_LIMIT);
    uint64_t begun = hooks->notes_begun;
    size_t tried = 0;
    for (uint64_t age = 1; age <= LESSER(begun, NOTES_SEARCHED); age++) {
        wake_note note;
        if (!read_note(hooks, begun - age, &note) || note.time > during.to ||
            note.tid == waiter.tid)
            continue;
        if (note.time < during.from) break;
        bool is_waker =
            reason->futex
                ? note.pid == waiter.pid && reason->futex - note.object < note.size
                : !note.size && tried++ < DESCRIPTORS_TRIED && is_write_to(&note, waiter, reason);
        if (is_waker) return (thread_id){note.pid, note.tid};
    }
    return (thread_id){0};
}
