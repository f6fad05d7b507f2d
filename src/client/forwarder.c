#include "client/forwarder.h"

#include <limits.h>

#include "client/files.h"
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
// A thread that is about to call exec asks. The forwarder delivers, and then holds still.
typedef enum { EXEC_NONE, EXEC_ASKED, EXEC_ANNOUNCED } exec_stage;

static struct {
    outbox *box;       // NULL unless it runs
    plain_file output; // with no path if it goes to a recorder
    bool has_hello;
    recorder_link link;
    os_thread thread;
    _Atomic uint32_t pid;  // of the process that has the thread, or 0
    _Atomic uint32_t told; // an order
    _Atomic uint32_t exec; // an exec_stage
} own;

static THREAD_LOCAL bool is_forwarder;

static void give_up_file(void) {
    jd_warn("cannot write %s: %s; it holds only what came before that", own.output.path,
            jd_os_last_error());
    jd_os_close_file(&own.output.file);
}

static void write_to_output(const uint8_t *bytes, size_t size) {
    const os_handle *file = &own.output.file;
    if (file->is_open && !jd_os_write_file(file, AT_THE_END, bytes, size)) give_up_file();
}

// Returns false while an earlier run's file is to stay.
static bool write_hello(void) {
    plain_file *output = &own.output;
    if (output->holds_earlier_run) {
        if (!own.box->has_events && own.box->filled < OUTBOX_BYTES / 2) return false;
        if (!jd_start_file_anew(output->path, &output->file)) give_up_file();
    }
    uint8_t hello[HELLO_BYTES];
    uint8_t *end = jd_outbox_put_hello(own.box, hello, "");
    end = PUT_PACKET(end, PACKET_RUN, output->run);
    write_to_output(hello, (size_t)(end - hello));
    return true;
}

static void write_to_file(void) {
    outbox *box = own.box;
    if (!own.has_hello) own.has_hello = write_hello();
    if (!own.has_hello) return;
    if (box->sent < box->filled) write_to_output(box->bytes + box->sent, box->filled - box->sent);
    box->sent = box->filled;
}

static void send_to_recorder(void) { jd_link_send(&own.link); }

static void finish_file(bool has_exited) {
    jd_outbox_finish(own.box, has_exited);
    write_to_file();
    if (!own.has_hello) jd_warn("there were no events; %s is left as it was", own.output.path);
    jd_os_close_file(&own.output.file);
}

typedef struct {
    int64_t began, progress_at;
    uint64_t sent;
} delivery;

static delivery start_delivery(void) {
    int64_t now = jd_monotonic_ns();
    return (delivery){now, now, own.link.bytes_sent};
}

// Returns false once the recorder has had its time.
static bool await_delivery(delivery *so_far) {
    int64_t now = jd_monotonic_ns();
    if (so_far->sent != own.link.bytes_sent) so_far->progress_at = now;
    so_far->sent = own.link.bytes_sent;
    if (now - so_far->progress_at > STALL_PATIENCE || now - so_far->began > SLOW_PATIENCE)
        return false;
    jd_link_await(&own.link, NAP_MS);
    return true;
}

// The recorder hangs up once it has the end. Closing sooner could reset the connection, and lose
// what is still on its way.
static void finish_link(bool has_exited) {
    recorder_link *link = &own.link;
    bool has_events = own.box->is_open || link->state == LINK_OPEN;
    jd_link_try_once_more(link);
    for (delivery so_far = start_delivery(); has_events;) {
        jd_outbox_finish(own.box, has_exited);
        if (!jd_link_tend(link) || !await_delivery(&so_far)) break;
    }
    jd_link_close(link);
}

static void finish_forwarding(bool has_exited) {
    if (own.output.path) finish_file(has_exited);
    else finish_link(has_exited);
    jd_outbox_close(own.box);
}

// With no recorder on the way there is nothing to wait for.
static void send_before_exec(void) {
    bool is_announced = false;
    for (delivery so_far = start_delivery();;) {
        is_announced = is_announced || jd_outbox_announce_exec(own.box);
        jd_link_tend(&own.link);
        bool is_sent = is_announced && own.box->sent == own.box->filled;
        if (is_sent || own.link.state == LINK_NONE || !await_delivery(&so_far)) return;
    }
}

static void hold_for_exec(void) {
    if (own.output.path) {
        jd_outbox_announce_exec(own.box);
        write_to_file();
    } else {
        send_before_exec();
    }
    uint32_t asked = EXEC_ASKED;
    atomic_compare_exchange_strong(&own.exec, &asked, EXEC_ANNOUNCED);
    jd_futex_wake(&own.exec, INT_MAX);
    // A signal handler may have jumped out of the call.
    for (int64_t began = jd_monotonic_ns(); own.exec == EXEC_ANNOUNCED && own.told == GO_ON;) {
        jd_futex_wait(&own.exec, EXEC_ANNOUNCED, IDLE_NAP_MS * (long)MILLISECONDS);
        if (jd_monotonic_ns() - began > STALL_PATIENCE) own.exec = EXEC_NONE;
    }
}

static void nap(uint64_t words) {
    int milliseconds = words < BUSY_WORDS ? IDLE_NAP_MS : NAP_MS;
    if (words >= BEHIND_WORDS || jd_link_await(&own.link, milliseconds)) return;
    jd_futex_wait(&own.told, GO_ON, milliseconds * (long)MILLISECONDS);
}

static void forward(void) {
    is_forwarder = true;
    jd_os_name_thread("judder");
    jd_os_watch_reader(jd_os_thread_id());
    for (int64_t looked_at = jd_monotonic_ns(); own.told == GO_ON;) {
        if (own.exec == EXEC_ASKED) hold_for_exec();
        uint64_t words = jd_outbox_fill(own.box);
        if (own.output.path) write_to_file();
        else jd_link_tend(&own.link);
        if (own.output.path && !own.output.file.is_open) break;
        nap(words);
        if (jd_monotonic_ns() - looked_at < LONELINESS_INTERVAL) continue;
        if (jd_os_is_last_thread()) own.told = EXIT;
        looked_at = jd_monotonic_ns();
    }
    finish_forwarding(own.told == EXIT);
    own.pid = 0;
}

// ---- Ways out of the process that run no destructor. These take no lock, and allocate nothing.

static bool can_wait_for_forwarder(void) { return own.pid == jd_os_process_id() && !is_forwarder; }

static void wait_for_forwarder(_Atomic uint32_t *word, uint32_t value) {
    jd_futex_wake(&own.told, 1);
    int64_t began = jd_monotonic_ns();
    while (own.pid && *word == value && jd_monotonic_ns() - began < THREAD_PATIENCE)
        jd_futex_wait(word, value, NAP_MS * (long)MILLISECONDS);
}

static void deliver_before_exec(void) {
    if (!can_wait_for_forwarder()) return;
    own.exec = EXEC_ASKED;
    wait_for_forwarder(&own.exec, EXEC_ASKED);
}

static void go_on_after_exec(void) {
    if (!can_wait_for_forwarder()) return;
    os_errors errors = jd_os_save_errors();
    own.exec = EXEC_NONE;
    jd_futex_wake(&own.exec, INT_MAX);
    jd_os_restore_errors(errors);
}

static void finish_before_exit(int status) {
    if (!can_wait_for_forwarder()) return;
    jd_report_exit(EXIT_REPORT_STATUS + (uint32_t)(status & 0xff));
    own.told = EXIT;
    wait_for_forwarder(&own.thread.has_ended, false);
}

// ---- Starting and stopping

static bool start_forwarding(void (*offer)(void), jd_error *error) {
    jd_os_watch_departures(
        &(departure_watcher){deliver_before_exec, go_on_after_exec, finish_before_exit});
    own.told = GO_ON;
    own.exec = EXEC_NONE;
    own.box = own.link.box = jd_os_map(sizeof *own.box);
    if (!own.box) return jd_fail(error, "out of memory");
    own.box->offer = offer;
    jd_outbox_open(own.box);
    own.pid = jd_os_process_id();
    if (jd_os_start_thread(&own.thread, forward)) return true;
    jd_fail(error, "cannot start a thread: %s", jd_os_last_error());
    jd_outbox_close(own.box);
    jd_forwarder_forget();
    return false;
}

bool jd_forward_to_file(plain_file output, jd_error *error) {
    own.output = output;
    own.has_hello = false;
    return start_forwarding(write_to_file, error);
}

bool jd_forward_to_recorder(const char *address, const char *token, jd_error *error) {
    own.output.path = NULL;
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
    own.pid = 0;
    jd_os_close_file(&own.output.file);
    jd_link_close(&own.link);
    if (own.box) jd_os_unmap(own.box, sizeof *own.box);
    own.box = NULL;
}
