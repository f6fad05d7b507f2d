#include "client/thread.h"

#include <stdio.h>

#include "client/dictionary.h"
#include "client/gates.h"
#include "client/jump_points.h"
#include "client/jumps.h"
#include "client/os.h"
#include "client/process.h"
#include "client/statistics/collectors.h"
#include "client/statistics/laps.h"

NAMED_IN_ASSEMBLY THREAD_LOCAL judder_writer_ *volatile judder_thread_writer_;

static THREAD_LOCAL struct {
    stream own;
    stream interrupts; // for a signal handler that arrives while `own` is being written
    uint32_t serial, name, group, flags;
    // A name given before there was a dictionary, for statistics that start later.
    char early_name[48], early_group[32];
    bool started; // from then on, a null judder_thread_writer_ means that `own` is being written
    bool is_asking_stack; // for which the C library allocates, and that is none of the program's
    bool has_exited;      // its destructor has run
    bool interrupts_busy;
    uint32_t open_in_interrupts;        // zones
    const call_mark *volatile claimant; // the innermost call of the library that holds a stream
    uint32_t claims;
    uintptr_t muted_below; // on the stack, or 0
    jump_points points;
    judder_fiber fiber;
    uint32_t fiber_session; // in which `own` has been told of that
    bool owes_switch;       // the last one has not been written
} self;

// Stands in while a thread has no stream. It has no room, so nothing writes to it.
static judder_writer_ no_writer;

// Exclusive use of one of the thread's streams. `out` is NULL if both are in use. That takes a
// fault or a call back into the library, since no other signal gets at a user of `interrupts`.
typedef struct {
    stream *out;
    os_errors errors;
    call_mark mark;
    const call_mark *outer;
    signal_guard signals; // unless `out` is the thread's own
} claim;

// The zones of the handler that jumped have been left too.
static void recover_from_jump(void) {
    self.claimant = NULL;
    self.interrupts_busy = false;
    jd_stream_recover(&self.own);
    jd_stream_recover(&self.interrupts);
    if (self.open_in_interrupts && self.interrupts.shared) {
        jd_stream_follow_session(&self.interrupts);
        jd_stream_record(&self.interrupts, RECORD_JUMP, NULL, 0, NULL);
    }
    self.open_in_interrupts = 0;
}

static void enter_claim(claim *held, stream *out) {
    held->out = out;
    held->outer = self.claimant;
    self.claimant = &held->mark;
}

static void claim_while_in_use(claim *held) {
    jd_os_block_signals(&held->signals);
    if (jd_event_was_left(&held->mark, self.claimant, &held->signals)) {
        recover_from_jump();
        enter_claim(held, &self.own);
        jd_os_restore_signals(&held->signals);
        return;
    }
    enter_claim(held, self.interrupts_busy ? NULL : &self.interrupts);
    self.interrupts_busy = true;
}

static void claim_stream(claim *held) {
    held->errors = jd_os_save_errors();
    jd_mark_call(&held->mark);
    self.claims++;
    if (!self.started || judder_thread_writer_) {
        self.started = true;
        atomic_signal_fence(memory_order_seq_cst);
        judder_thread_writer_ = NULL;
        enter_claim(held, &self.own);
    } else {
        claim_while_in_use(held);
    }
    atomic_signal_fence(memory_order_seq_cst);
}

static void release_stream(const claim *held) {
    atomic_signal_fence(memory_order_seq_cst);
    self.claimant = held->outer;
    if (held->out == &self.own) {
        // While the thread is muted, each event has to come here and show where it is.
        bool is_inline = self.own.shared && !self.muted_below && !self.is_asking_stack;
        judder_thread_writer_ = is_inline ? self.own.writer : &no_writer;
    } else {
        if (held->out) self.interrupts_busy = false;
        jd_os_restore_signals(&held->signals);
    }
    jd_os_restore_errors(held->errors);
}

static void publish_name(stream *out) {
    if (self.early_name[0] || self.early_group[0]) {
        self.name = jd_intern_string(self.early_name);
        self.group = jd_intern_string(self.early_group);
        self.early_name[0] = self.early_group[0] = 0;
    }
    char os_name[OS_NAME_SIZE] = "";
    if (!self.name) jd_os_thread_name(os_name);
    out->shared->os_name = jd_intern_string(os_name);
    out->shared->group = self.group;
    out->shared->name = self.name;
    jd_flight_describe(&out->flight_state, out->shared);
}

static bool is_writable(stream *out) {
    jd_stream_follow_session(out);
    return !out->is_in_ring || jd_flight_add_thread(&out->flight_state);
}

static bool open_own_stream(stream *out) {
    if (!self.serial) self.serial = ++jd_process.threads;
    if (!jd_stream_open(out, self.serial, out == &self.own ? self.flags : STREAM_INTERRUPTS)) {
        jd_report_trouble(TROUBLE_NO_STREAM);
        return false;
    }
    publish_name(out);
    jd_os_watch_thread();
    return true;
}

static void unmute(void) {
    signal_guard guard;
    jd_os_block_signals(&guard);
    self.muted_below = 0;
    jd_collector_unmute(self.own.id);
    jd_os_restore_signals(&guard);
}

// A destructor that runs after ours opens a stream again. It has the same serial number, so the
// recorder puts it on the same track.
static bool open_claimed_stream(const claim *held) {
    stream *out = held->out;
    if (!out) return false;
    if (out == &self.own && self.muted_below && (uintptr_t)held > self.muted_below) unmute();
    if (out->shared) return is_writable(out);
    if (!jd_session()) jd_gates_refresh();
    if (!jd_gates_are_live()) return false;
    signal_guard guard;
    jd_os_block_signals(&guard);
    bool is_open = open_own_stream(out);
    jd_os_restore_signals(&guard);
    return is_open && is_writable(out);
}

static void write_switch(void) {
    uint64_t payload[] = {self.fiber.name_, self.fiber.id_};
    self.owes_switch = !jd_stream_record(&self.own, RECORD_FIBER, payload, 2, NULL);
    self.fiber_session = self.own.session;
}

// A recording that begins within a fiber is told of it before any other event.
static bool ensure_open(const claim *held) {
    if (!open_claimed_stream(held)) return false;
    bool is_untold = self.owes_switch || (self.fiber.id_ && self.fiber_session != self.own.session);
    if (UNLIKELY(is_untold) && held->out == &self.own) write_switch();
    return true;
}

// An event that got past its gate just as statistics stopped is no loss.
static void count_unplaced(bool is_zone) {
    if (jd_gates_are_live()) jd_count_unplaced(is_zone);
}

static void count_interrupt_edge(uint32_t tag) {
    if (tag & JUDDER_TAG_BEGIN_) self.open_in_interrupts++;
    else if (self.open_in_interrupts) self.open_in_interrupts--;
}

bool jd_thread_edge(uint32_t tag) {
    claim held;
    claim_stream(&held);
    bool written = false;
    if (ensure_open(&held)) written = jd_stream_edge(held.out, tag);
    else if (tag & JUDDER_TAG_BEGIN_) count_unplaced(true);
    if (written && held.out == &self.interrupts) count_interrupt_edge(tag);
    release_stream(&held);
    return written;
}

static void close_own_stream(void) {
    signal_guard guard;
    jd_os_block_signals(&guard);
    jd_stream_close(&self.own);
    jd_os_restore_signals(&guard);
}

bool jd_thread_record(record_type type, const uint64_t *payload, uint32_t length,
                      const char *text) {
    if (self.is_asking_stack && jd_is_of_memory(type)) return true;
    claim held;
    claim_stream(&held);
    // The C library frees after the last destructor, when nothing would close a new stream.
    bool is_late = self.has_exited && held.out == &self.own && !self.own.shared;
    bool written = false;
    if (ensure_open(&held)) written = jd_stream_record(held.out, type, payload, length, text);
    else if (jd_is_event(type)) count_unplaced(false);
    if (is_late && jd_is_of_memory(type)) close_own_stream();
    release_stream(&held);
    return written;
}

uint32_t jd_thread_serial(void) {
    claim held;
    claim_stream(&held);
    ensure_open(&held);
    release_stream(&held);
    return self.serial;
}

judder_fiber jd_thread_switch_fiber(judder_fiber next, bool is_recording) {
    judder_fiber before = self.fiber;
    self.fiber = next;
    self.fiber_session = self.own.session;
    self.owes_switch =
        !is_recording || !judder_write_(jd_record_tag(RECORD_FIBER, 2), 1, next.name_,
                                        &(int64_t){(int64_t)next.id_}, 1);
    if (UNLIKELY(self.owes_switch) && is_recording) jd_thread_serial();
    return before;
}

void jd_thread_frame(uint32_t site, bool is_lap) {
    claim held;
    claim_stream(&held);
    if (!ensure_open(&held)) count_unplaced(false);
    else if (jd_stream_record(held.out, RECORD_FRAME, &(uint64_t){site}, 1, NULL) && is_lap)
        jd_laps_mark_frame(held.out->latest);
    release_stream(&held);
}

static bool is_in_event(void) { return self.started && !judder_thread_writer_; }

// A coarse clock is given the time to move on, so that no later zone has these ticks.
static uint64_t ticks_before_next_zone(void) {
    enum { MOST_READINGS = 32 };
    if (!jd_process.shared) return 0;
    uint64_t ticks = jd_now();
    for (int i = 0; i < MOST_READINGS && jd_now() == ticks; i++) continue;
    return ticks;
}

// Every event changes it: an inline one moves the cursor, and any other makes a claim.
static uint64_t event_progress(void) {
    const judder_writer_ *writer = judder_thread_writer_;
    return (uint64_t)self.claims << 32 | (writer ? (uint32_t)writer->cursor : 0);
}

// Lua jumps at each switch of coroutines, so a jump past no event reads no clock and writes
// nothing.
static inline bool is_quiet_since(const jump_point *point) {
    return point && !point->is_in_event && !is_in_event() && point->progress == event_progress();
}

void jd_thread_before_setjmp(jump_target target, uintptr_t stack) {
    jump_point *newest = jd_newest_jump_point(&self.points);
    bool is_quiet = is_quiet_since(newest);
    if (is_quiet && newest->stack == stack && jd_is_same_target(newest->target, target)) {
        newest->was_reached = false;
        return;
    }
    jump_point point = {target, stack, event_progress(), .is_in_event = is_in_event()};
    point.ticks = is_quiet ? newest->ticks : ticks_before_next_zone();
    jd_add_jump_point(&self.points, point);
}

// A jump from within an event to a point outside of any shows that the event never goes on.
void jd_thread_before_longjmp(jump_target target, uintptr_t stack) {
    const jump_point *point = jd_reach_jump_point(&self.points, target, stack);
    if (!point || !self.own.shared || is_quiet_since(point)) return;
    uint64_t since = point->ticks;
    if (!is_in_event() || point->is_in_event) {
        jd_thread_record(RECORD_LONGJMP, &since, 1, NULL);
        return;
    }
    // This one goes to the handler's stream, for the handler's own zones.
    if (self.open_in_interrupts) jd_thread_record(RECORD_LONGJMP, &since, 1, NULL);
    claim held = {.errors = jd_os_save_errors()};
    jd_mark_call(&held.mark);
    jd_os_block_signals(&held.signals);
    jd_note_left_event();
    recover_from_jump();
    enter_claim(&held, &self.own);
    jd_os_restore_signals(&held.signals);
    if (ensure_open(&held)) jd_stream_record(&self.own, RECORD_LONGJMP, &since, 1, NULL);
    release_stream(&held);
}

// The room keeps the body's events well below the caller's on the stack, so that the first event
// after a jump out of the body is known for one.
void jd_thread_run_muted(void (*body)(void *context), void *context) {
    volatile char room[2048];
    room[0] = 0;
    claim held;
    claim_stream(&held);
    if (self.muted_below && (uintptr_t)&room[sizeof room] > self.muted_below) unmute();
    bool mutes = !self.muted_below;
    if (mutes) {
        self.muted_below = (uintptr_t)room;
        jd_collector_mute(self.own.id);
    }
    release_stream(&held);
    body(context);
    if (mutes) unmute();
    (void)room[0];
}

static uint32_t ask_stack_kib(void) {
    claim held;
    claim_stream(&held);
    self.is_asking_stack = true;
    release_stream(&held);
    uint32_t stack_kib = jd_os_stack_kib();
    self.is_asking_stack = false;
    jd_os_restore_errors(held.errors);
    return stack_kib;
}

// The stack is asked for first, since an allocator may have zones of its own.
void jd_thread_describe(void) {
    if (!self.own.shared || !jd_gates_are_live()) return;
    uint32_t stack_kib = self.own.shared->stack_kib ? 0 : ask_stack_kib();
    claim held;
    claim_stream(&held);
    if (held.out == &self.own && stack_kib) self.own.shared->stack_kib = stack_kib;
    if (held.out == &self.own) publish_name(held.out);
    release_stream(&held);
}

void jd_thread_set_name(const char *name, const char *group) {
    claim held;
    claim_stream(&held);
    if (jd_process.shared) {
        self.name = jd_intern_string(name);
        self.group = jd_intern_string(group);
        self.early_name[0] = self.early_group[0] = 0;
        if (ensure_open(&held)) publish_name(held.out);
    } else {
        snprintf(self.early_name, sizeof self.early_name, "%s", name);
        snprintf(self.early_group, sizeof self.early_group, "%s", group);
    }
    release_stream(&held);
    jd_thread_describe();
}

void jd_thread_borrow(stream *other, void (*body)(void *context), void *context) {
    signal_guard guard;
    jd_os_block_signals(&guard);
    stream own = self.own;
    judder_writer_ *writer = judder_thread_writer_;
    bool started = self.started;
    self.own = *other;
    judder_thread_writer_ = other->writer;
    body(context);
    self.own = own;
    self.started = started;
    judder_thread_writer_ = writer;
    jd_os_restore_signals(&guard);
}

void jd_thread_exit(void *unused) {
    (void)unused;
    jd_thread_describe();
    claim held;
    claim_stream(&held);
    if (held.out == &self.own) {
        signal_guard guard;
        jd_os_block_signals(&guard);
        self.interrupts_busy = true;
        jd_stream_close(&self.interrupts);
        self.interrupts_busy = false;
        jd_stream_close(&self.own);
        jd_free_jump_points(&self.points);
        self.has_exited = true;
        jd_os_restore_signals(&guard);
    }
    release_stream(&held);
}

void jd_thread_after_fork(void) {
    claim held;
    claim_stream(&held);
    jd_stream_forget(&self.own);
    jd_stream_forget(&self.interrupts);
    self.serial = 0;
    self.flags = STREAM_FORKED;
    self.owes_switch = self.fiber.id_ != 0;
    release_stream(&held);
}
