#include "client/readers.h"

#include <string.h>

#include "base/assert.h"
#include "base/macros.h"
#include "base/strings.h"
#include "client/calibrate.h"
#include "client/dictionary.h"
#include "client/gates.h"
#include "client/statistics/collectors.h"
#include "client/thread.h"

static bool has_segment, watches_threads;
static uint32_t sessions; // begun so far

// ---- The segment

static void prepare_segment(segment *fresh) {
    process_facts *facts = &fresh->header.process;
    *facts = (process_facts){.clock = jd_process.clock,
                             .pid = jd_os_process_id(),
                             .inner_cost = jd_process.inner_cost,
                             .outer_cost = jd_process.outer_cost,
                             .first_span = jd_process.spans + 1,
                             .first_thread = jd_process.threads + 1};
    const char *program = jd_os_program_name();
    memcpy(facts->program, program, jd_length_upto(program, sizeof facts->program - 1));
    fresh->header.exit_report = EXIT_REPORT_RUNNING;
    jd_dictionary_prepare(fresh, jd_process.shared);
}

static void prepare_for_launcher(segment *fresh) {
    prepare_segment(fresh);
    fresh->header.opened = (uint64_t)++sessions << 32;
}

// What a process needs only once something records. A recorder may have a say in the clock.
static bool get_ready(const jd_clock *convertible) {
    if (has_segment) return true;
    jd_process.clock = jd_best_clock();
    if (convertible && *convertible != jd_process.clock) jd_process.clock = JD_CLOCK_MONOTONIC;
    jd_process.first_reading = jd_read_clocks(jd_process.clock);
    jd_calibrate();
    return has_segment = watches_threads;
}

static bool make_segment(const jd_clock *convertible) {
    if (!jd_process.shared && get_ready(convertible))
        jd_process.shared = jd_os_own_segment(prepare_segment, NULL);
    return jd_process.shared != NULL;
}

bool jd_process_ensure_segment(void) {
    signal_guard guard;
    if (!jd_process.shared && jd_process_lock(&guard)) {
        os_errors saved = jd_os_save_errors();
        make_segment(NULL);
        jd_os_restore_errors(saved);
        jd_process_unlock(&guard);
    }
    return jd_process.shared != NULL;
}

// ---- Readers

// A recorder leaves by ending its session, and says nothing at the attach area.
static reader_kind current_reader(void) {
    reader_kind reader = (reader_kind)jd_process.area->reader;
    bool is_recorder = reader == READER_ATTACHED || reader == READER_LAUNCHER;
    return is_recorder && (!jd_session() || jd_os_reader_is_dead()) ? READER_NONE : reader;
}

bool jd_process_reserve(reader_kind reader, jd_error *error) {
    JD_ASSERT(jd_process_is_locked_by_caller());
    JD_ASSERT(reader > READER_LAUNCHER);
    static const char *const takers[] = {[READER_ATTACHED] = "'judder record --pid'",
                                         [READER_LAUNCHER] = "'judder record'",
                                         [READER_FILE] = "a file",
                                         [READER_REMOTE] = "a remote recorder",
                                         [READER_RING] = "a ring"};
    reader_kind taker = current_reader();
    if (taker != READER_NONE && taker < COUNT_OF(takers))
        return jd_fail(error, "events go to %s already, and to one place at a time", takers[taker]);
    if (!make_segment(NULL))
        return jd_fail(error, "cannot reserve %zu MB of address space", sizeof(segment) >> 20);
    jd_process.area->reader = reader;
    jd_os_watch_reader(0);
    return true;
}

void jd_process_begin_session(void) {
    JD_ASSERT(jd_process.shared != NULL);
    segment *shared = jd_process.shared;
    shared->header.process.first_span = jd_process.spans + 1;
    jd_process.stalled_at = 0;
    shared->header.lost.zones = shared->header.lost.events = 0;
    jd_process.reader_is_held_up = false;
    jd_free_unread_blocks(shared);
    shared->header.opened = (uint64_t)++sessions << 32;
    jd_divert_writers(shared);
    jd_gates_refresh();
}

void jd_process_release(void) {
    jd_process.area->reader = READER_NONE;
    jd_gates_refresh();
}

// The recorder has the attach area's lock, so any that attached before it has gone.
static attach_answer admit_recorder(const attach_area *area) {
    if (area->reader > READER_ATTACHED || area->is_withdrawn) return ANSWER_TAKEN;
    if (!make_segment(&(jd_clock){(jd_clock)area->clock}) || !jd_os_is_attachable())
        return ANSWER_NO_MEMORY;
    jd_process.area->reader = READER_ATTACHED;
    jd_os_watch_reader(area->recorder_pid);
    jd_process_begin_session();
    return ANSWER_YES;
}

void jd_process_answer_recorder(void) {
    JD_ASSERT(jd_process_is_locked_by_caller());
    attach_area *area = jd_process.area;
    uint32_t asked = area->asked;
    if (asked == area->answered) return;
    area->answer = admit_recorder(area);
    area->answered = asked;
}

// ---- Starting and forking

void jd_process_start(void) {
    jd_clock convertible;
    // Now, since glibc allocates for all but its first thread keys, and an allocator may have
    // zones.
    watches_threads = jd_os_watch_threads(jd_thread_exit);
    if (jd_os_find_recorder(&convertible) && get_ready(&convertible))
        jd_process.shared = jd_os_share_segment(prepare_for_launcher, NULL);
    attach_area *opened = jd_process.shared ? NULL : jd_os_open_attach_area();
    if (opened) jd_process.area = opened;
    jd_process.area->reader = jd_process.shared ? READER_LAUNCHER : READER_NONE;
    jd_process.area->version = SEGMENT_VERSION;
}

// The child cannot ask the parent's segment. By the time it runs the parent may have exited, and
// the recorder has then let go of it.
static atomic_bool was_launched_at_fork;

void jd_process_before_fork(void) {
    was_launched_at_fork = jd_process.area->reader == READER_LAUNCHER && jd_session();
}

// The child holds cursors into its parent's blocks, and its call sites hold ids of its parent's
// dictionary. A new segment at the same address, with a copy of the dictionary, puts both right.
void jd_process_after_fork(void) {
    segment *inherited = jd_process.shared;
    jd_process_unlock_after_fork();
    jd_process.open_streams = 0;
    jd_process.last_populated = 0;
    jd_process.stalled_at = 0;
    jd_os_renew_attach_area();
    bool is_launched = was_launched_at_fork && jd_os_share_segment(prepare_for_launcher, inherited);
    if (was_launched_at_fork && !is_launched) jd_report_trouble(TROUBLE_CHILD_CUT_OFF);
    if (inherited && !is_launched && !jd_os_own_segment(prepare_segment, inherited)) {
        jd_os_abandon_segment(inherited);
        jd_collectors_stop();
    }
    jd_process.area->reader = is_launched ? READER_LAUNCHER : READER_NONE;
    jd_process.area->version = SEGMENT_VERSION;
}
