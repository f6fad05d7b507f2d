#include "record/symbols/linux/symbolizer_worker.h"

#include <fcntl.h>
#include <signal.h>
#include <stdalign.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/bytes.h"
#include "base/clock.h"

enum { LINK = 3 }; // the descriptor of the socket

// ---- Limits

static uint64_t data_bytes_in_use(void) {
    enum { FIELDS_BEFORE = 5 };
    char text[256], *at = text;
    jd_read_small_file("/proc/self/statm", text, sizeof text);
    for (int i = 0; i < FIELDS_BEFORE; i++) strtoull(at, &at, 10);
    return strtoull(at, NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE);
}

// Each file that is read adds to what the worker may use.
static void allow_memory_for(uint64_t file_bytes) {
    enum { BASE_GB = 2, TIMES_THE_FILE = 16 };
    struct rlimit limit;
    if (getrlimit(RLIMIT_DATA, &limit) != 0) return;
    uint64_t wanted = data_bytes_in_use() + ((uint64_t)BASE_GB << 30) + TIMES_THE_FILE * file_bytes;
    limit.rlim_cur = LESSER(wanted, limit.rlim_max);
    setrlimit(RLIMIT_DATA, &limit);
}

// 0 calls it off.
static void die_in(int64_t ns) {
    struct itimerval timer = {.it_value = {ns / SECONDS, ns % SECONDS / 1000}};
    setitimer(ITIMER_REAL, &timer, NULL);
}

// ---- The worker

// Returns false once the recorder has gone. `*file` is -1 if none came.
static bool receive_question(question_packet *question, int *file) {
    alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof *file)];
    struct iovec data = {question, sizeof *question};
    struct msghdr packet = {.msg_iov = &data,
                            .msg_iovlen = 1,
                            .msg_control = control,
                            .msg_controllen = sizeof control};
    if (recvmsg(LINK, &packet, 0) <= 0) return false;
    // There was no room for the descriptor, and a new worker will have some.
    if (packet.msg_flags & MSG_CTRUNC) _exit(EXIT_FAILURE);
    const struct cmsghdr *rights = CMSG_FIRSTHDR(&packet);
    *file = -1;
    if (rights) memcpy(file, CMSG_DATA(rights), sizeof *file);
    return true;
}

static void put_text(jd_buffer *out, const char *text) {
    jd_put_sized(out, text, strnlen(text, REPLY_TEXT_BYTES));
}

static void put_place(jd_buffer *out, source_place place) {
    jd_put_varint(out, place.line);
    put_text(out, place.file);
}

static void send_answer(const function_list *found) {
    enum { FUNCTION_BYTES = 5 * REPLY_TEXT_BYTES }; // more than one can take
    jd_buffer reply = {0};
    jd_put_varint(&reply, REPLY_ANSWER);
    for (size_t i = 0; i < found->count && reply.count + FUNCTION_BYTES <= REPLY_BYTES; i++) {
        const named_function *function = &found->items[i];
        put_text(&reply, function->name);
        put_text(&reply, function->signature);
        put_place(&reply, function->start);
        put_place(&reply, function->place);
    }
    if (send(LINK, reply.items, reply.count, MSG_NOSIGNAL) < 0) _exit(EXIT_FAILURE);
    ARRAY_FREE(reply);
}

static _Noreturn void work(int64_t patience_ns) {
    enum { BYTES_PER_FURTHER_SECOND = 8 << 20 };
    ARRAY(code_file *) files = {0};
    question_packet question;
    for (int file; receive_question(&question, &file);) {
        struct stat status = {0};
        if (file >= 0) fstat(file, &status);
        die_in(patience_ns + status.st_size / BYTES_PER_FURTHER_SECOND * SECONDS);

        size_t place = (size_t)question.file_id * DETAIL_LEVELS + question.detail;
        ARRAY_COVER(files, place);
        if (!files.items[place]) {
            allow_memory_for((uint64_t)status.st_size);
            const char *shared_path = question.paths + strlen(question.paths) + 1;
            files.items[place] = code_file_open(file, question.paths, shared_path, question.pid,
                                                (detail_level)question.detail);
        } else if (file >= 0) {
            close(file);
        }
        function_list found = code_file_describe(files.items[place], question.address);
        die_in(0);
        send_answer(&found);
        functions_free(&found);
    }
    _exit(EXIT_SUCCESS);
}

// ---- The supervisor

// It keeps no file of the recorder's open, such as the locked trace or a pipe that somebody reads
// to its end. What libdw prints as it aborts goes nowhere.
static void keep_only(int link) {
    int copy = fcntl(link, F_DUPFD, LINK + 1);
    int nowhere = open("/dev/null", O_RDWR);
    for (int file = 0; file < LINK; file++)
        if (dup2(nowhere, file) < 0) close(file);
    dup2(copy, LINK);
    closefrom(LINK + 1);
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

// Ctrl-C and Ctrl-Z are for the recorder, and a crash here is not worth a core dump.
static void reset_signals(void) {
    setsid();
    prctl(PR_SET_DUMPABLE, 0);
    for (int number = 1; number < NSIG; number++) signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

_Noreturn void supervise_workers(int link, int64_t patience_ns) {
    prctl(PR_SET_NAME, "judder-symbols");
    keep_only(link);
    reset_signals();
    for (;;) {
        pid_t worker = fork();
        if (!worker) work(patience_ns);
        int status;
        if (worker < 0 || waitpid(worker, &status, 0) < 0 || status == 0) _exit(EXIT_SUCCESS);
        const uint8_t reply = REPLY_WORKER_DIED;
        if (send(LINK, &reply, sizeof reply, MSG_NOSIGNAL) < 0) _exit(EXIT_SUCCESS);
    }
}
