#include "client/capture/forwarder.h"

#include <limits.h>
#include <string.h>

#include "client/capture/files.h"
#include "client/capture/link.h"
#include "client/output.h"
#include "client/process.h"

// At the end: with a recorder that takes nothing, and with one that is only slow.
#define STALL_PATIENCE (1000 * MILLISECONDS)
#define SLOW_PATIENCE (5000 * MILLISECONDS)
#define THREAD_PATIENCE (10000 * MILLISECONDS)
// On Windows, a thread that a DLL starts as it is loaded does not run until that is over.
#define HELLO_PATIENCE (100 * MILLISECONDS)
#define LAST_THREAD_CHECK_INTERVAL (250 * MILLISECONDS)

enum { NAP_MS = 1, IDLE_NAP_MS = 8, BUSY_WORDS = 1 << 12, BEHIND_WORDS = 1 << 18 };

typedef enum { GO_ON, LEAVE_OFF, EXIT } order;

// What a thread of the program is waiting for.
typedef enum {
    AWAITS_NOTHING,
    AWAITS_HELLO,    // so that the file shows even a death that follows at once
    AWAITS_DELIVERY, // of all events, before an exec
    AWAITS_EXEC,     // and meanwhile the forwarder holds still
    AWAITS_DENIAL    // of that exec, which has failed
} awaited_step;

static struct {
    outbox *box;       // NULL unless it runs
    plain_file output; // with no path if it goes to a recorder
    recorder_link link;
    os_thread thread;
    atomic_bool is_running;
    _Atomic uint32_t told;    // an order
    _Atomic uint32_t awaited; // an awaited_step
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

static void write_hello(void) {
    uint8_t hello[HELLO_BYTES];
    uint8_t *head = jd_outbox_put_hello(own.box, hello, "");
    const char *run = own.output.run;
    uint8_t *end = jd_put_field_of_bytes(head + PACKET_HEAD_BYTES, run, strlen(run));
    write_to_output(hello, (size_t)(jd_seal_packet(head, PACKET_RUN, end) - hello));
}

// Until there is an event, the hello stands behind the earlier run. If the process dies first, the
// file thus keeps that run and yet does not pass for a sound one.
static void withdraw_hello(void) {
    if (own.output.earlier_bytes) jd_os_cut_file(&own.output.file, own.output.earlier_bytes);
}

static void write_to_file(void) {
    outbox *box = own.box;
    if (own.output.earlier_bytes) {
        if (!box->has_events && box->filled < OUTBOX_BYTES / 2) return;
        withdraw_hello();
        own.output.earlier_bytes = 0;
        if (!jd_start_file_anew(own.output.path, &own.output.file)) give_up_file();
        write_hello();
    }
    if (box->sent < box->filled) write_to_output(box->bytes + box->sent, box->filled - box->sent);
    box->sent = box->filled;
}

static void send_to_recorder(void) { jd_link_send(&own.link); }

static void finish_file(bool has_exited) {
    jd_outbox_finish(own.box, has_exited);
    write_to_file();
    withdraw_hello();
    if (own.output.earlier_bytes)
        jd_warn("there were no events; %s is left as it was", own.output.path);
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

static void take_step(awaited_step from, awaited_step to) {
    uint32_t expected = from;
    atomic_compare_exchange_strong(&own.awaited, &expected, to);
    jd_futex_wake(&own.awaited, INT_MAX);
}

static void hold_for_exec(void) {
    if (own.output.path) {
        jd_outbox_announce_exec(own.box);
        write_to_file();
        withdraw_hello();
    } else {
        send_before_exec();
    }
    take_step(AWAITS_DELIVERY, AWAITS_EXEC);
    // A signal handler may have jumped out of the call.
    for (int64_t began = jd_monotonic_ns(); own.awaited == AWAITS_EXEC && own.told == GO_ON;) {
        jd_futex_wait(&own.awaited, AWAITS_EXEC, IDLE_NAP_MS * (long)MILLISECONDS);
        if (jd_monotonic_ns() - began > STALL_PATIENCE) take_step(AWAITS_EXEC, AWAITS_NOTHING);
    }
    jd_outbox_deny_exec(own.box);
    if (own.output.earlier_bytes) write_hello();
    own.box->offer();
    take_step(AWAITS_DENIAL, AWAITS_NOTHING);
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
    if (own.output.path) write_hello();
    take_step(AWAITS_HELLO, AWAITS_NOTHING);
    for (int64_t looked_at = jd_monotonic_ns(); own.told == GO_ON;) {
        if (own.awaited == AWAITS_DELIVERY) hold_for_exec();
        uint64_t words = jd_outbox_fill(own.box);
        if (own.output.path) write_to_file();
        else jd_link_tend(&own.link);
        if (own.output.path && !own.output.file.is_open) break;
        nap(words);
        if (jd_monotonic_ns() - looked_at < LAST_THREAD_CHECK_INTERVAL) continue;
        if (jd_os_is_last_thread()) own.told = EXIT;
        looked_at = jd_monotonic_ns();
    }
    finish_forwarding(own.told == EXIT);
    own.is_running = false;
}

// ---- Waiting for the thread. This takes no lock, and allocates nothing.

static void wait_while(_Atomic uint32_t *word, uint32_t value, int64_t patience) {
    jd_futex_wake(&own.told, 1);
    int64_t began = jd_monotonic_ns();
    while (own.is_running && !is_forwarder && *word == value &&
           jd_monotonic_ns() - began < patience)
        jd_futex_wait(word, value, NAP_MS * (long)MILLISECONDS);
}

void jd_forwarder_hold_for_exec(void) {
    own.awaited = AWAITS_DELIVERY;
    wait_while(&own.awaited, AWAITS_DELIVERY, THREAD_PATIENCE);
}

void jd_forwarder_go_on(void) {
    take_step(AWAITS_DELIVERY, AWAITS_NOTHING);
    take_step(AWAITS_EXEC, AWAITS_DENIAL);
    wait_while(&own.awaited, AWAITS_DENIAL, STALL_PATIENCE);
}

void jd_forwarder_finish(void) {
    own.told = EXIT;
    wait_while(&own.thread.has_ended, false, THREAD_PATIENCE);
}

// ---- Starting and stopping

static bool start_forwarding(void (*offer)(void), jd_error *error) {
    own.told = GO_ON;
    own.awaited = AWAITS_HELLO;
    own.box = own.link.box = jd_os_map(sizeof *own.box);
    if (!own.box) return jd_fail(error, "out of memory");
    own.box->offer = offer;
    jd_outbox_open(own.box);
    own.is_running = true;
    if (jd_os_start_thread(&own.thread, forward)) return true;
    jd_fail(error, "cannot start a thread: %s", jd_os_last_error());
    jd_outbox_close(own.box);
    jd_forwarder_forget();
    return false;
}

bool jd_forward_to_file(plain_file output, jd_error *error) {
    own.output = output;
    if (!start_forwarding(write_to_file, error)) return false;
    wait_while(&own.awaited, AWAITS_HELLO, HELLO_PATIENCE);
    return true;
}

bool jd_forward_to_recorder(const char *address, const char *token, jd_error *error) {
    own.output = (plain_file){.path = NULL};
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
    own.is_running = false;
    jd_os_close_file(&own.output.file);
    jd_link_close(&own.link);
    if (own.box) jd_os_unmap(own.box, sizeof *own.box);
    own.box = NULL;
}
