#include "client/thread.h"

#include <errno.h>

#include "client/os.h"
#include "client/process.h"
#include "client/stream.h"

JUDDER_THREAD_LOCAL_ judder_writer_ *volatile judder_thread_writer_;

static JUDDER_THREAD_LOCAL_ struct {
    stream own;
    stream interrupts; // for a signal handler that arrives while `own` is being written
    uint32_t serial, name, group, flags;
    bool started; // from then on, a null judder_thread_writer_ means that `own` is being written
    bool interrupts_busy;
} self;

// Stands in while a thread has no stream. It has no room, so nothing writes to it.
static judder_writer_ no_writer;

// Exclusive use of one of the thread's streams. `out` is NULL if a second signal has interrupted
// the first in mid-event, so that both are in use.
typedef struct {
    stream *out;
    int saved_errno;
} claim;

static claim claim_stream(void) {
    claim held = {NULL, errno};
    if (!self.started || judder_thread_writer_) {
        self.started = true;
        atomic_signal_fence(memory_order_seq_cst);
        judder_thread_writer_ = NULL;
        held.out = &self.own;
    } else if (!self.interrupts_busy) {
        self.interrupts_busy = true;
        held.out = &self.interrupts;
    }
    atomic_signal_fence(memory_order_seq_cst);
    return held;
}

static void release_stream(claim held) {
    atomic_signal_fence(memory_order_seq_cst);
    if (held.out == &self.own)
        judder_thread_writer_ = self.own.shared ? &self.own.shared->writer : &no_writer;
    else if (held.out) self.interrupts_busy = false;
    errno = held.saved_errno;
}

static void publish_name(stream *out) {
    out->shared->group = self.group;
    out->shared->name = self.name;
}

// A destructor that runs after ours opens a stream again. It has the same serial number, so the
// recorder puts it on the same track.
static bool ensure_open(stream *out) {
    if (!out) return false;
    if (out->shared) return true;
    if (!jd_process.shared->header.recording) return false;
    if (!self.serial) self.serial = ++jd_process.threads;
    if (!jd_stream_open(out, self.serial, out == &self.own ? self.flags : STREAM_INTERRUPTS)) {
        jd_report_trouble(TROUBLE_NO_STREAM);
        return false;
    }
    publish_name(out);
    jd_os_watch_thread();
    return true;
}

bool jd_thread_edge(uint32_t tag) {
    claim held = claim_stream();
    bool written = false;
    if (ensure_open(held.out)) written = jd_stream_edge(held.out, tag);
    else if (tag & JUDDER_TAG_BEGIN_) jd_count_loss(&jd_process.shared->header.lost, true);
    release_stream(held);
    return written;
}

bool jd_thread_record(record_type type, const uint64_t *payload, uint32_t length,
                      const char *text) {
    claim held = claim_stream();
    bool written = false;
    if (ensure_open(held.out)) written = jd_stream_record(held.out, type, payload, length, text);
    else jd_count_loss(&jd_process.shared->header.lost, false);
    release_stream(held);
    return written;
}

uint32_t jd_thread_serial(void) {
    claim held = claim_stream();
    ensure_open(held.out);
    release_stream(held);
    return self.serial;
}

void jd_thread_set_name(uint32_t name, uint32_t group) {
    claim held = claim_stream();
    self.name = name;
    self.group = group;
    if (ensure_open(held.out)) publish_name(held.out);
    release_stream(held);
}

void jd_thread_exit(void *unused) {
    (void)unused;
    claim held = claim_stream();
    if (held.out == &self.own && !self.interrupts_busy) {
        self.interrupts_busy = true;
        atomic_signal_fence(memory_order_seq_cst);
        jd_stream_close(&self.interrupts);
        atomic_signal_fence(memory_order_seq_cst);
        self.interrupts_busy = false;
        jd_stream_close(&self.own);
    }
    release_stream(held);
}

void jd_thread_after_fork(void) {
    claim held = claim_stream();
    jd_stream_forget(&self.own);
    jd_stream_forget(&self.interrupts);
    self.serial = 0;
    self.flags = STREAM_FORKED;
    release_stream(held);
}
