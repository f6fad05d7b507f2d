#include "record/symbols/linux/symbolizer.h"

#include <poll.h>
#include <stdalign.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/bytes.h"
#include "base/map.h"
#include "os/threads.h"
#include "record/symbols/linux/symbolizer_worker.h"

enum { FIRST_WAIT_MS = 2 };
enum { DWARF_LINK, SYMBOLS_LINK, LINKS };

// One question is out at a time, so a reply is always to `asked`.
typedef struct {
    int socket;
    os_thread keeper; // of its supervisor
    bool is_waiting;
    code_question asked;
    ssize_t reply_size; // 0 if there is none
    uint8_t reply[REPLY_BYTES];
} worker_link;

typedef struct {
    int socket;
    int64_t patience_ns;
} supervision;

struct symbolizer {
    worker_link links[LINKS];
    jd_map failures; // its keys are a file's id and a level of detail
};

// ---- Starting and stopping

// The supervisor is the child of a thread of its own, so the recorder does not take it for one of
// the program's processes.
static void *keep_supervisor(void *context) {
    supervision orders = *(supervision *)context;
    free(context);
    recv(orders.socket, &(char){0}, 1, 0); // that its starter is at rest
    pid_t supervisor = fork();
    if (!supervisor) supervise_workers(orders.socket, orders.patience_ns);
    send(orders.socket, "", 1, MSG_NOSIGNAL); // that the fork is done
    close(orders.socket);
    if (supervisor > 0) waitpid(supervisor, NULL, 0);
    return NULL;
}

static void start_supervisor(worker_link *link, int64_t patience_ns) {
    int ends[2];
    link->socket = -1;
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) return;
    supervision *orders = jd_alloc(1, sizeof *orders);
    *orders = (supervision){ends[1], patience_ns};
    if (thread_start(&link->keeper, keep_supervisor, orders) == 0) {
        link->socket = ends[0];
        send(link->socket, "", 1, MSG_NOSIGNAL);
        recv(link->socket, link->reply, 1, 0);
        return;
    }
    free(orders);
    close(ends[0]);
    close(ends[1]);
}

static symbolizer *started_ahead;

symbolizer *symbolizer_start(int64_t patience_ns) {
    symbolizer *self = started_ahead;
    started_ahead = NULL;
    if (self) return self;
    self = jd_alloc(1, sizeof *self);
    for (size_t i = 0; i < LINKS; i++) start_supervisor(&self->links[i], patience_ns);
    return self;
}

void symbolizer_start_ahead(int64_t patience_ns) { started_ahead = symbolizer_start(patience_ns); }

// A worker that is still reading has its patience, and nobody waits for it.
void symbolizer_stop(symbolizer *self) {
    if (!self) return;
    for (worker_link *link = self->links; link < self->links + LINKS; link++) {
        if (link->socket < 0) continue;
        shutdown(link->socket, SHUT_RDWR);
        close(link->socket);
        if (link->is_waiting) thread_detach(link->keeper);
        else thread_join(link->keeper);
    }
    jd_map_free(&self->failures);
    free(self);
}

// ---- Questions

static bool send_question(const worker_link *link, const code_question *question) {
    question_packet fields = {question->address, question->file_id, question->pid, question->detail,
                              ""};
    snprintf(fields.paths, PATH_MAX, "%s", question->path);
    char *second = fields.paths + strlen(fields.paths) + 1;
    snprintf(second, PATH_MAX, "%s", question->shared_path ? question->shared_path : "");
    struct iovec data = {&fields, (size_t)(second - (char *)&fields) + strlen(second) + 1};
    struct msghdr packet = {.msg_iov = &data, .msg_iovlen = 1};
    alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof question->file)] = {0};
    if (question->file >= 0) {
        packet.msg_control = control;
        packet.msg_controllen = sizeof control;
        struct cmsghdr *rights = CMSG_FIRSTHDR(&packet);
        rights->cmsg_len = CMSG_LEN(sizeof question->file);
        rights->cmsg_level = SOL_SOCKET;
        rights->cmsg_type = SCM_RIGHTS;
        memcpy(CMSG_DATA(rights), &question->file, sizeof question->file);
    }
    return sendmsg(link->socket, &packet, MSG_NOSIGNAL) >= 0;
}

static uint64_t failure_key(const code_question *question) {
    return jd_pair(question->file_id, question->detail);
}

static void receive_reply(symbolizer *self, worker_link *link, int wait_ms) {
    if (!link->is_waiting || poll(&(struct pollfd){link->socket, POLLIN, 0}, 1, wait_ms) <= 0)
        return;
    link->is_waiting = false;
    link->reply_size = recv(link->socket, link->reply, sizeof link->reply, 0);
    if (link->reply_size > 0 && link->reply[0] == REPLY_ANSWER) return;
    link->reply_size = 0;
    jd_map_put(&self->failures, failure_key(&link->asked), 1);
}

static char *get_text(jd_reader *in) {
    jd_reader text = jd_get_sized(in);
    return jd_make_text("%.*s", (int)jd_left(&text), jd_left(&text) ? (const char *)text.at : "");
}

static source_place get_place(jd_reader *in) {
    uint32_t line = jd_get_u32(in);
    return (source_place){get_text(in), line};
}

static function_list read_answer(const worker_link *link) {
    jd_reader in = {link->reply + 1, link->reply + link->reply_size, false};
    function_list found = {0};
    while (jd_left(&in)) {
        named_function function = {.name = get_text(&in)};
        function.signature = get_text(&in);
        function.start = get_place(&in);
        function.place = get_place(&in);
        ARRAY_PUSH(found, function);
    }
    return found;
}

static bool has_answer(const worker_link *link, const code_question *question) {
    return link->reply_size && failure_key(&link->asked) == failure_key(question) &&
           link->asked.address == question->address;
}

static worker_link *link_for(symbolizer *self, detail_level detail) {
    return &self->links[detail == DETAIL_DWARF ? DWARF_LINK : SYMBOLS_LINK];
}

bool symbolizer_is_busy(symbolizer *self, detail_level detail) {
    worker_link *link = link_for(self, detail);
    receive_reply(self, link, 0);
    return link->is_waiting;
}

// A worker that was killed between two questions is no fault of the next one's file.
static void drop_stale_replies(worker_link *link) {
    link->reply_size = 0;
    while (recv(link->socket, link->reply, sizeof link->reply, MSG_DONTWAIT) > 0) continue;
}

answer_state symbolizer_ask(symbolizer *self, const code_question *question,
                            function_list *answer) {
    worker_link *link = link_for(self, question->detail);
    receive_reply(self, link, 0);
    if (jd_map_get(&self->failures, failure_key(question))) return ANSWER_FAILED;
    if (!link->is_waiting && !has_answer(link, question)) {
        drop_stale_replies(link);
        if (!send_question(link, question)) return ANSWER_FAILED;
        link->asked = *question;
        link->is_waiting = true;
        receive_reply(self, link, FIRST_WAIT_MS);
    }
    if (!has_answer(link, question)) return ANSWER_PENDING;
    *answer = read_answer(link);
    return ANSWER_READY;
}
