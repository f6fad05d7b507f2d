// The life of a process's runtime: its start, its new start in the child of a fork, and its end.
#include "client/runtime.h"

#include <errno.h>
#include <string.h>

#include "client/calibrate.h"
#include "client/console.h"
#include "client/dictionary.h"
#include "client/lock.h"
#include "client/output.h"
#include "client/process.h"
#include "client/systems.h"
#include "client/taps.h"
#include "client/thread.h"

process_state jd_process;

static _Atomic(const char *) main_gate; // NULL until the runtime has started
static _Atomic uint32_t starting_thread;
static spin_lock segment_lock;
static bool has_hooks, is_forked, was_recorded;

static clock_pair first_reading; // of when the clock was chosen

static void prepare_segment(segment *fresh) {
    segment_header *header = &fresh->header;
    header->clock = jd_process.clock;
    header->first_thread = jd_process.threads + 1;
    header->first_span = jd_process.spans + 1;
    header->inner_cost = jd_process.inner_cost;
    header->outer_cost = jd_process.outer_cost;
    const char *program = jd_os_program_name();
    memcpy(header->program, program, strnlen(program, sizeof header->program - 1));
    jd_dictionary_prepare(fresh, jd_process.shared);
}

static void prepare_for_reader(segment *fresh) {
    prepare_segment(fresh);
    fresh->header.recording = 1;
}

// ---- Forks

// The child cannot ask the parent's segment. By the time it runs the parent may have exited, and
// the recorder has then let go of it.
static atomic_bool recording_at_fork;

static void before_fork(void) { recording_at_fork = jd_has_reader(); }

// The child holds cursors into its parent's blocks, and its call sites hold ids of its parent's
// dictionary. A new segment at the same address, with a copy of the dictionary, puts both right.
static void after_fork(void) {
    int saved_errno = errno;
    segment *inherited = jd_process.shared;
    is_forked = true;
    jd_unlock(&segment_lock);
    jd_output_after_fork();
    jd_thread_after_fork();
    jd_taps_after_fork();
    jd_process.open_streams = 0;
    jd_process.last_populated = 0;
    jd_process.stalled_at = 0;
    bool wants_reader = inherited && recording_at_fork;
    bool has_reader = wants_reader && jd_os_share_segment(prepare_for_reader, inherited);
    if (wants_reader && !has_reader) jd_report_trouble(TROUBLE_CHILD_CUT_OFF);
    if (inherited && !has_reader && !jd_os_private_segment(prepare_segment, inherited)) {
        jd_os_abandon_segment(inherited);
        jd_taps_stop();
    }
    jd_systems_refresh();
    errno = saved_errno;
}

// ---- Starting and ending

// What a process needs only once something records. A recorder may have a say in the clock.
static bool get_ready(const jd_clock *convertible) {
    if (has_hooks) return true;
    jd_process.clock = jd_best_clock();
    if (convertible && *convertible != jd_process.clock) jd_process.clock = JD_CLOCK_MONOTONIC;
    first_reading = jd_read_clocks(jd_process.clock);
    jd_calibrate();
    return has_hooks = jd_os_install_hooks(jd_thread_exit, before_fork, after_fork);
}

double jd_process_tick_ns(void) {
    enum { SHORTEST_BASELINE_NS = 1000000 };
    if (jd_process.clock == JD_CLOCK_MONOTONIC) return 1;
    while (jd_monotonic_ns() - first_reading.ns < SHORTEST_BASELINE_NS) jd_os_yield();
    clock_pair now = jd_read_clocks(jd_process.clock);
    return (double)(now.ns - first_reading.ns) / (double)(now.ticks - first_reading.ticks);
}

bool jd_process_ensure_segment(void) {
    jd_lock(&segment_lock);
    if (!jd_process.shared && get_ready(NULL))
        jd_process.shared = jd_os_private_segment(prepare_segment, NULL);
    jd_unlock(&segment_lock);
    return jd_process.shared != NULL;
}

static void start_once(void) {
    jd_clock convertible;
    jd_os_note_process_name();
    if (jd_os_find_recorder(&convertible) && get_ready(&convertible))
        jd_process.shared = jd_os_share_segment(prepare_for_reader, NULL);
    was_recorded = jd_process.shared != NULL;
    jd_systems_refresh();

    const char *systems = jd_os_environment("JUDDER_SYSTEMS"),
               *statistics = jd_os_environment("JUDDER_STATS");
    if (systems) jd_systems_set(systems);
    if (statistics) jd_console_print_at_exit(statistics);
    main_gate = jd_system_gate("");
}

static const char *start(void) {
    const char *gate;
    while (!(gate = atomic_load_explicit(&main_gate, memory_order_acquire))) {
        int saved_errno = errno;
        uint32_t self = jd_os_thread_id(), starter = 0;
        if (atomic_compare_exchange_strong(&starting_thread, &starter, self)) start_once();
        else if (starter == self) return NULL;
        else jd_os_yield();
        errno = saved_errno;
    }
    return gate;
}

// The lowest priority that a program may use runs last, after the program's own destructors.
__attribute__((destructor(101))) static void finish(void) {
    if (!main_gate) return;
    jd_thread_describe();
    // A recorder knows the systems of all its processes, and does the warning itself.
    if (!was_recorded && !is_forked && !jd_console_prints_data_at_exit())
        jd_systems_warn_of_unknown();
    jd_console_exit(is_forked);
}

static uint32_t intern_name(const char *text) {
    return jd_process_ensure_segment() ? jd_intern_string(text) : 0;
}

static uint64_t new_span(void) { return ++jd_process.spans; }

#ifndef JUDDER_SHARED_LIBRARY
#define JUDDER_SHARED_LIBRARY false
#endif

// `used`, because the compiler cannot see the reference in modules_elf.c.
__attribute__((used, visibility("hidden"))) const runtime jd_own_runtime = {
    .version = RUNTIME_VERSION,
    .never_unloaded = JUDDER_SHARED_LIBRARY, // it is linked with -z nodelete
    .start = start,
    .site = jd_intern_site,
    .string = jd_intern_string,
    .edge = jd_thread_edge,
    .record = jd_thread_record,
    .frame = jd_thread_frame,
    .ticks = jd_now,
    .new_span = new_span,
    .thread = jd_thread_serial,
    .name = intern_name,
    .name_thread = jd_thread_set_name,
    .system_gate = jd_system_gate,
    .change_system = jd_system_change,
    .system_is_on = jd_system_is_on,
    .set_systems = jd_systems_set,
    .set_printer = jd_output_set,
    .print_line = jd_output_line,
    .console = jd_console_run,
    .print_at_exit = jd_console_print_at_exit,
};
