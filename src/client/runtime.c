// The life of a process's runtime: its start, its new start in the child of a fork, and its end.
#include "client/runtime.h"

#include "client/capture/capture.h"
#include "client/capture/image_budget.h"
#include "client/capture/snapshot.h"
#include "client/dictionary.h"
#include "client/gates.h"
#include "client/output.h"
#include "client/process.h"
#include "client/readers.h"
#include "client/statistics/collectors.h"
#include "client/statistics/console.h"
#include "client/systems.h"
#include "client/tags/tags.h"
#include "client/thread.h"

static _Atomic(const char *) main_gate; // NULL until the runtime has started
static _Atomic uint32_t starting_thread;
static bool is_forked, was_recorded;
static bool awaits_status, has_unloaded; // a capture ends once both of these have happened

static void after_fork(void) {
    os_errors errors = jd_os_save_errors();
    bool was_cancellable = jd_os_allow_cancellation(false);
    is_forked = true;
    jd_output_after_fork();
    jd_thread_after_fork();
    jd_collectors_after_fork();
    jd_capture_after_fork();
    jd_process_after_fork();
    jd_gates_reset();
    jd_os_allow_cancellation(was_cancellable);
    jd_os_restore_errors(errors);
}

static void note_status(int status) {
    jd_report_exit(EXIT_REPORT_STATUS + (uint32_t)(status & 0xff));
    awaits_status = false;
    if (has_unloaded) jd_capture_exit();
}

static void finish_runtime(bool is_alone) {
    if (!main_gate) return;
    if (jd_is_sandboxed()) {
        jd_report_exit(EXIT_REPORT_ORDERLY);
        return;
    }
    if (is_alone) { // statistics would need locks that may be held for good
        jd_capture_exit();
        return;
    }
    jd_thread_describe();
    // A recorder knows the systems of all its processes, and does the warning itself.
    if (!was_recorded && !is_forked && !jd_console_prints_data_at_exit())
        jd_systems_warn_of_unknown();
    jd_console_exit(is_forked);
    jd_report_exit(EXIT_REPORT_ORDERLY);
    has_unloaded = true;
    if (!awaits_status && jd_capture_exit()) jd_os_leave_mappings(jd_process.shared);
}

static void start_once(void) {
    bool was_cancellable = jd_os_allow_cancellation(false);
    if (jd_os_resident_runtime() == &jd_own_runtime) awaits_status = jd_os_watch_exit(note_status);
    else jd_os_start_mappings();
    jd_os_watch_unload(finish_runtime);
    jd_os_note_process_name();
    // Without the hook a child would write into its parent's memory.
    bool can_record = jd_os_watch_forks(jd_process_before_fork, after_fork);
    if (can_record) jd_process_start();
    was_recorded = jd_session() != 0;
    jd_gates_refresh();

    const char *systems = jd_environment("JUDDER_SYSTEMS"),
               *statistics = jd_environment("JUDDER_STATS");
    // A program that nobody profiles keeps its imports as they are. It cannot be done later, since
    // setjmp is often called once at the beginning.
    if (can_record && (was_recorded || statistics || jd_capture_is_in_environment()))
        jd_os_watch_jumps(&(jump_watcher){jd_thread_before_setjmp, jd_thread_before_longjmp});
    if (can_record) jd_capture_from_environment();
    if (systems) jd_systems_set(systems);
    if (statistics) jd_console_print_at_exit(statistics);
    main_gate = jd_system_gate("");
    jd_os_allow_cancellation(was_cancellable);
}

// A recorder has diverted the event, or this is the first event of a forked child.
static void answer_diversion(void) {
    signal_guard guard;
    if (!jd_process_lock(&guard)) return;
    os_errors errors = jd_os_save_errors();
    jd_capture_wake();
    jd_gates_reset();
    jd_process_answer_recorder();
    jd_os_restore_errors(errors);
    jd_process_unlock(&guard);
}

static const char *start(void) {
    const char *gate;
    while (!(gate = atomic_load_explicit(&main_gate, memory_order_acquire))) {
        os_errors errors = jd_os_save_errors();
        uint32_t self = jd_os_thread_id(), starter = 0;
        if (atomic_compare_exchange_strong(&starting_thread, &starter, self)) start_once();
        else if (starter != self) jd_os_back_off(0);
        jd_os_restore_errors(errors);
        if (starter == self) return NULL;
    }
    if (UNLIKELY(*AS_ATOMIC(char, gate) == GATE_UNKNOWN)) answer_diversion();
    return gate;
}

static void mark_frame(uint32_t site, bool is_lap) {
    jd_thread_frame(site, is_lap);
    if (is_lap) jd_snapshots_mark_frame();
}

static uint32_t intern_name(const char *text) {
    return jd_process_ensure_segment() ? jd_intern_string(text) : 0;
}

static uint64_t new_span(void) { return ++jd_process.spans; }

#ifndef JUDDER_SHARED_LIBRARY
#define JUDDER_SHARED_LIBRARY false
#endif

// The compiler cannot see the reference in os/elf.c.
KEPT_FOR_ASSEMBLY const runtime jd_own_runtime = {
    .version = RUNTIME_VERSION,
    .size = sizeof(runtime),
    .never_unloaded = JUDDER_SHARED_LIBRARY, // it is linked with -z nodelete
    .start = start,
    .site = jd_intern_site,
    .string = jd_intern_string,
    .edge = jd_thread_edge,
    .record = jd_thread_record,
    .frame = mark_frame,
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
    .start_capture = jd_capture_start,
    .stop_capture = jd_capture_stop,
    .snapshot = jd_snapshot,
    .set_snapshot_policy = jd_capture_set_policy,
    .switch_fiber = jd_thread_switch_fiber,
    .admit_image = jd_admit_image,
    .keep_tag = jd_keep_tag,
};
