#include "client/forwarder.h"

#include "client/link.h"
#include "client/output.h"
#include "client/process.h"

// At the end: with a recorder that takes nothing, and with one that is only slow.
#define STALL_PATIENCE (1000 * MILLISECONDS)
#define SLOW_PATIENCE (5000 * MILLISECONDS)
#define THREAD_PATIENCE (10000 * MILLISECONDS)
#define LONELINESS_INTERVAL (250 * MILLISECONDS)

enum { NAP_MS = 1, IDLE_NAP_MS = 8, BUSY_WORDS = 1 << 12, BEHIND_WORDS = 1 << 18 };

typedef enum { GO_ON, LEAVE_OFF, EXIT } order;

static struct {
    outbox *box;      // NULL unless it runs
    const char *path; // NULL if it goes to a recorder
    os_handle file;
    recorder_link link;
    os_thread thread;
    _Atomic uint32_t told; // an order
} own;

static THREAD_LOCAL bool is_forwarder;

static void write_to_output(const uint8_t *bytes, size_t size) {
    if (!own.file.is_open || jd_os_write_file(&own.file, AT_THE_END, bytes, size)) return;
    jd_warn("cannot write %s: %s; it holds only what came before that", own.path,
            jd_os_last_error());
    jd_os_close_file(&own.file);
}

static void write_to_file(void) {
    outbox *box = own.box;
    if (box->sent < box->filled) write_to_output(box->bytes + box->sent, box->filled - box->sent);
    box->sent = box->filled;
}

static void send_to_recorder(void) { jd_link_send(&own.link); }

static void finish_file(bool has_exited) {
    jd_outbox_finish(own.box, has_exited);
    write_to_file();
    jd_os_close_file(&own.file);
}

// The recorder hangs up once it has the end. Closing sooner could reset the connection, and lose
// what is still on its way.
static void finish_link(bool has_exited) {
    recorder_link *link = &own.link;
    bool has_events = own.box->is_open || link->state == LINK_OPEN;
    jd_link_try_once_more(link);
    int64_t began = jd_monotonic_ns(), progress_at = began;
    for (uint64_t sent = link->bytes_sent; has_events;) {
        jd_outbox_finish(own.box, has_exited);
        if (!jd_link_tend(link)) break;
        int64_t now = jd_monotonic_ns();
        if (sent != link->bytes_sent) sent = link->bytes_sent, progress_at = now;
        if (now - progress_at > STALL_PATIENCE || now - began > SLOW_PATIENCE) break;
        jd_link_await(link, NAP_MS);
    }
    jd_link_close(link);
}

static void finish_forwarding(bool has_exited) {
    if (own.path) finish_file(has_exited);
    else finish_link(has_exited);
    jd_outbox_close(own.box);
}

static void nap(uint64_t words) {
    int milliseconds = words < BUSY_WORDS ? IDLE_NAP_MS : NAP_MS;
    if (words >= BEHIND_WORDS || jd_link_await(&own.link, milliseconds)) return;
    jd_futex_wait(&own.told, GO_ON, milliseconds * (long)MILLISECONDS);
}

static void write_hello(void) {
    uint8_t hello[HELLO_BYTES];
    write_to_output(hello, (size_t)(jd_outbox_put_hello(own.box, hello, "") - hello));
}

static void forward(void) {
    is_forwarder = true;
    jd_os_name_thread("judder");
    jd_os_watch_reader(jd_os_thread_id());
    if (own.path) write_hello();
    for (int64_t looked_at = jd_monotonic_ns(); own.told == GO_ON;) {
        uint64_t words = jd_outbox_fill(own.box);
        if (own.path) write_to_file();
        else jd_link_tend(&own.link);
        if (own.path && !own.file.is_open) break;
        nap(words);
        if (jd_monotonic_ns() - looked_at < LONELINESS_INTERVAL) continue;
        if (jd_os_is_last_thread()) own.told = EXIT;
        looked_at = jd_monotonic_ns();
    }
    finish_forwarding(own.told == EXIT);
}

static bool start_forwarding(void (*offer)(void), jd_error *error) {
    own.told = GO_ON;
    own.box = own.link.box = jd_os_map(sizeof *own.box);
    if (!own.box) return jd_fail(error, "out of memory");
    own.box->offer = offer;
    jd_outbox_open(own.box);
    if (jd_os_start_thread(&own.thread, forward)) return true;
    jd_fail(error, "cannot start a thread: %s", jd_os_last_error());
    jd_outbox_close(own.box);
    jd_forwarder_forget();
    return false;
}

bool jd_forward_to_file(os_handle file, const char *path, jd_error *error) {
    own.path = path;
    own.file = file;
    return start_forwarding(write_to_file, error);
}

bool jd_forward_to_recorder(const char *address, const char *token, jd_error *error) {
    own.path = NULL;
    return jd_link_prepare(&own.link, address, token, error) &&
           start_forwarding(send_to_recorder, error);
}

bool jd_forwarder_stop(bool at_exit) {
    own.told = at_exit ? EXIT : LEAVE_OFF;
    // The program's printer has called this, from the middle of the work that it would end.
    if (is_forwarder && !own.thread.has_ended) return false;
    jd_futex_wake(&own.told, 1);
    if (!jd_os_join_thread(&own.thread, THREAD_PATIENCE)) return false;
    // Windows ends all other threads before it unloads a DLL.
    if (!own.thread.has_ended) finish_forwarding(at_exit);
    jd_forwarder_forget();
    return true;
}

bool jd_forwarder_has_ended(void) { return own.box && own.thread.has_ended; }

void jd_forwarder_forget(void) {
    jd_os_close_file(&own.file);
    jd_link_close(&own.link);
    if (own.box) jd_os_unmap(own.box, sizeof *own.box);
    own.box = NULL;
}
