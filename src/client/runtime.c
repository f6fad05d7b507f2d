// Starts the runtime of a process, and starts it over in the child of a fork.
#include "client/runtime.h"

#include <errno.h>
#include <string.h>

#include "client/dictionary.h"
#include "client/os.h"
#include "client/process.h"
#include "client/thread.h"

process_state jd_process;

static const char gate_closed = 0;
static _Atomic(const char *) gate_in_use; // NULL until the runtime has started
static _Atomic uint32_t starting_thread;

static void prepare_segment(segment *fresh) {
    segment_header *header = &fresh->header;
    header->clock = jd_process.clock;
    header->first_thread = jd_process.threads + 1;
    header->first_span = jd_process.spans + 1;
    const char *program = jd_os_program_name();
    memcpy(header->program, program, strnlen(program, sizeof header->program - 1));
    jd_dictionary_prepare(fresh, jd_process.shared);
    header->recording = 1;
}

// The child cannot ask the parent's segment. By the time it runs the parent may have exited, and
// the recorder has then closed that gate.
static atomic_bool recording_at_fork;

static void before_fork(void) {
    recording_at_fork = jd_process.shared && jd_process.shared->header.recording;
}

// The child holds cursors into its parent's blocks, and its call sites point at its parent's gate.
// A new segment at the same address, with a copy of the dictionary, puts both right.
static void after_fork(void) {
    if (!jd_process.shared) return;
    int saved_errno = errno;
    jd_thread_after_fork();
    jd_process.open_streams = 0;
    jd_process.stalled_at = 0;
    if (!recording_at_fork || !jd_os_share_segment(prepare_segment, jd_process.shared))
        jd_os_abandon_segment(jd_process.shared);
    errno = saved_errno;
}

static const char *start(void) {
    jd_clock convertible;
    if (!jd_os_find_recorder(&convertible) ||
        !jd_os_install_hooks(jd_thread_exit, before_fork, after_fork))
        return &gate_closed;
    jd_process.clock = jd_best_clock() == convertible ? convertible : JD_CLOCK_MONOTONIC;
    jd_process.shared = jd_os_share_segment(prepare_segment, NULL);
    return jd_process.shared ? (const char *)&jd_process.shared->header.recording : &gate_closed;
}

static const char *gate(void) {
    const char *known;
    while (!(known = atomic_load_explicit(&gate_in_use, memory_order_acquire))) {
        int saved_errno = errno;
        uint32_t self = jd_os_thread_id(), starter = 0;
        if (atomic_compare_exchange_strong(&starting_thread, &starter, self)) gate_in_use = start();
        else if (starter == self) return NULL;
        else jd_os_yield();
        errno = saved_errno;
    }
    return known;
}

static uint64_t new_span(void) { return ++jd_process.spans; }

#ifndef JUDDER_SHARED_LIBRARY
#define JUDDER_SHARED_LIBRARY false
#endif

// `used`, because the compiler cannot see the reference in modules_elf.c.
__attribute__((used, visibility("hidden"))) const runtime jd_own_runtime = {
    .version = RUNTIME_VERSION,
    .never_unloaded = JUDDER_SHARED_LIBRARY, // it is linked with -z nodelete
    .gate = gate,
    .site = jd_intern_site,
    .string = jd_intern_string,
    .edge = jd_thread_edge,
    .record = jd_thread_record,
    .ticks = jd_now,
    .new_span = new_span,
    .thread = jd_thread_serial,
    .name_thread = jd_thread_set_name,
};
