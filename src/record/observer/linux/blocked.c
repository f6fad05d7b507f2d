#include "record/observer/linux/blocked.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>

#include "base/bytes.h"
#include "record/observer/linux/descriptors.h"

// The line reads "running", "-1 SP PC", or "NUMBER", six arguments, "SP PC".
call_search find_blocking_call(thread_id thread, blocking_call *call) {
    char line[256], *at;
    if (!read_thread_file(thread, "syscall", line, sizeof line))
        return errno == EACCES || errno == EPERM ? CALL_HIDDEN : CALL_NONE;
    *call = (blocking_call){strtoll(line, &at, 10), {0}, 0, 0};
    if (at == line) return CALL_NONE;
    for (size_t i = 0; call->number >= 0 && i < COUNT_OF(call->arguments); i++)
        call->arguments[i] = strtoull(at, &at, 16);
    call->sp = strtoull(at, &at, 16);
    call->pc = strtoull(at, &at, 16);
    return call->pc ? CALL_FOUND : CALL_NONE;
}

// ---- System calls

// What the argument of a call is that says what it waits for.
typedef enum { NOTHING, DESCRIPTOR, PATH, POLL_LIST, SELECT_SET, EPOLL_SET, FUTEX } subject;

typedef struct {
    int64_t number;
    const char *name;
    wait_kind kind; // a descriptor's own kind goes before it
    subject is;
    size_t argument;
} known_call;

#define CALL(name, kind, is, argument)                                                             \
    { SYS_##name, #name, kind, is, argument }
#define ON_DESCRIPTOR(name) CALL(name, WAIT_FILE, DESCRIPTOR, 0)
#define PLAIN(name, kind) CALL(name, kind, NOTHING, 0)

static const known_call known_calls[] = {
    CALL(futex, WAIT_CONDITION, FUTEX, 0),
    PLAIN(semop, WAIT_CONDITION),
    PLAIN(semtimedop, WAIT_CONDITION),

    PLAIN(clock_nanosleep, WAIT_SLEEP),
    PLAIN(nanosleep, WAIT_SLEEP),
    PLAIN(rt_sigsuspend, WAIT_SLEEP),
    PLAIN(rt_sigtimedwait, WAIT_SLEEP),

    PLAIN(wait4, WAIT_JOIN),
    PLAIN(waitid, WAIT_JOIN),
    PLAIN(clone, WAIT_JOIN), // as vfork
    PLAIN(clone3, WAIT_JOIN),

    CALL(ppoll, WAIT_POLL, POLL_LIST, 0),
    CALL(pselect6, WAIT_POLL, SELECT_SET, 1),
    CALL(epoll_pwait, WAIT_POLL, EPOLL_SET, 0),
    PLAIN(io_uring_enter, WAIT_POLL),
    PLAIN(io_getevents, WAIT_POLL),

    ON_DESCRIPTOR(read),
    ON_DESCRIPTOR(write),
    ON_DESCRIPTOR(readv),
    ON_DESCRIPTOR(writev),
    ON_DESCRIPTOR(pread64),
    ON_DESCRIPTOR(pwrite64),
    ON_DESCRIPTOR(preadv),
    ON_DESCRIPTOR(pwritev),
    ON_DESCRIPTOR(preadv2),
    ON_DESCRIPTOR(pwritev2),
    ON_DESCRIPTOR(sendfile),
    ON_DESCRIPTOR(splice),
    ON_DESCRIPTOR(copy_file_range),
    ON_DESCRIPTOR(fsync),
    ON_DESCRIPTOR(fdatasync),
    ON_DESCRIPTOR(ftruncate),
    ON_DESCRIPTOR(fallocate),
    ON_DESCRIPTOR(getdents64),
    ON_DESCRIPTOR(flock),
    ON_DESCRIPTOR(fcntl),
    ON_DESCRIPTOR(ioctl),
    ON_DESCRIPTOR(connect),
    ON_DESCRIPTOR(accept),
    ON_DESCRIPTOR(accept4),
    ON_DESCRIPTOR(recvfrom),
    ON_DESCRIPTOR(recvmsg),
    ON_DESCRIPTOR(recvmmsg),
    ON_DESCRIPTOR(sendto),
    ON_DESCRIPTOR(sendmsg),
    ON_DESCRIPTOR(sendmmsg),
    CALL(openat, WAIT_FILE, PATH, 1),
    CALL(newfstatat, WAIT_FILE, PATH, 1),
    CALL(statx, WAIT_FILE, PATH, 1),
    CALL(unlinkat, WAIT_FILE, PATH, 1),
    CALL(renameat2, WAIT_FILE, PATH, 1),
    CALL(execve, WAIT_FILE, PATH, 0),
    PLAIN(close, WAIT_FILE),
    PLAIN(msync, WAIT_FILE),
    PLAIN(sync, WAIT_FILE),

    PLAIN(mmap, WAIT_CALL),
    PLAIN(munmap, WAIT_CALL),
    PLAIN(mremap, WAIT_CALL),
    PLAIN(mprotect, WAIT_CALL),
    PLAIN(madvise, WAIT_CALL),
    PLAIN(brk, WAIT_CALL),
    PLAIN(restart_syscall, WAIT_CALL),
#ifdef SYS_epoll_pwait2
    CALL(epoll_pwait2, WAIT_POLL, EPOLL_SET, 0),
#endif
#ifdef SYS_futex_waitv
    PLAIN(futex_waitv, WAIT_CONDITION),
#endif
#ifdef __x86_64__ // newer architectures have only the calls above
    PLAIN(pause, WAIT_SLEEP),
    PLAIN(vfork, WAIT_JOIN),
    CALL(poll, WAIT_POLL, POLL_LIST, 0),
    CALL(select, WAIT_POLL, SELECT_SET, 1),
    CALL(epoll_wait, WAIT_POLL, EPOLL_SET, 0),
    CALL(open, WAIT_FILE, PATH, 0),
    CALL(access, WAIT_FILE, PATH, 0),
    CALL(unlink, WAIT_FILE, PATH, 0),
    CALL(rename, WAIT_FILE, PATH, 0),
    CALL(mkdir, WAIT_FILE, PATH, 0),
#endif
};

// ---- Their subjects

enum {
    DESCRIPTORS_NAMED = 3,
    LOCK_PI_WITH_CLOCK = 13 // FUTEX_LOCK_PI2, which older headers lack
};

// A mutex of the C library waits for as long as its futex is 2, and a robust one for as long as
// that holds its owner's id. The futex of a thread holds the thread's id until it ends.
static void describe_futex(const blocking_call *call, wait_reason *reason) {
    uint32_t operation = (uint32_t)call->arguments[1], value = (uint32_t)call->arguments[2];
    int command = (int)operation & FUTEX_CMD_MASK;
    reason->futex = call->arguments[0];
    reason->has_timeout = call->arguments[3] != 0;
    reason->may_be_mutex = value == 2 || (value & FUTEX_WAITERS);
    if (command == FUTEX_LOCK_PI || command == LOCK_PI_WITH_CLOCK ||
        (command == FUTEX_WAIT && value == 2))
        reason->kind = WAIT_LOCK;
    else if (!(operation & FUTEX_PRIVATE_FLAG)) reason->joined = value;
}

static void name_descriptors(thread_id thread, const id_list *descriptors, wait_reason *reason) {
    jd_buffer names = {0};
    for (size_t i = 0; i < LESSER(descriptors->count, DESCRIPTORS_NAMED); i++) {
        char *name = describe_descriptor(thread, (int)descriptors->items[i], NULL);
        if (name) jd_put_format(&names, "%s%s", names.count ? ", " : "", name);
        free(name);
    }
    if (names.count && descriptors->count > DESCRIPTORS_NAMED) jd_put_format(&names, " and more");
    reason->object = (char *)names.items;
}

static void list_polled(thread_id thread, const blocking_call *call, id_list *descriptors) {
    struct pollfd entries[2 * DESCRIPTORS_NAMED];
    size_t size = LESSER(call->arguments[1], COUNT_OF(entries)) * sizeof *entries;
    size = read_memory(thread.tid, call->arguments[0], entries, size);
    for (size_t i = 0; i < size / sizeof *entries; i++)
        if (entries[i].fd >= 0) ARRAY_PUSH(*descriptors, (uint32_t)entries[i].fd);
}

static void list_selected(thread_id thread, const blocking_call *call, id_list *descriptors) {
    uint8_t bits[FD_SETSIZE / CHAR_BIT] = {0};
    uint32_t count = LESSER((uint32_t)call->arguments[0], FD_SETSIZE);
    uint64_t set = call->arguments[1] ? call->arguments[1] : call->arguments[2];
    read_memory(thread.tid, set, bits, (count + CHAR_BIT - 1) / CHAR_BIT);
    for (uint32_t i = 0; i < count; i++)
        if (bits[i / CHAR_BIT] >> i % CHAR_BIT & 1) ARRAY_PUSH(*descriptors, i);
}

// Each has a line that begins "tfd: NUMBER".
static void list_epolled(thread_id thread, const blocking_call *call, id_list *descriptors) {
    char name[32], text[1024];
    snprintf(name, sizeof name, "fdinfo/%d", (int)call->arguments[0]);
    if (!read_thread_file(thread, name, text, sizeof text)) return;
    for (char *at = text; (at = strstr(at, "\ntfd:"));)
        ARRAY_PUSH(*descriptors, (uint32_t)strtoul(at + strlen("\ntfd:"), &at, 10));
}

static void describe_poll(thread_id thread, const blocking_call *call, subject is,
                          wait_reason *reason) {
    id_list descriptors = {0};
    if (is == POLL_LIST) list_polled(thread, call, &descriptors);
    else if (is == SELECT_SET) list_selected(thread, call, &descriptors);
    else list_epolled(thread, call, &descriptors);
    name_descriptors(thread, &descriptors, reason);
    ARRAY_FREE(descriptors);
    reason->has_timeout = true;
    // With nothing to watch, these calls are only ways to sleep.
    if (is != EPOLL_SET && !(uint32_t)call->arguments[is == POLL_LIST ? 1 : 0])
        reason->kind = WAIT_SLEEP;
}

static char *read_path(thread_id thread, uint64_t address) {
    char path[PATH_MAX];
    path[read_memory(thread.tid, address, path, sizeof path - 1)] = 0;
    return *path ? jd_copy_text(path) : NULL;
}

wait_reason find_wait_reason(thread_id thread, const blocking_call *call, blocking_call *last) {
    bool goes_on =
        call->number == SYS_restart_syscall && call->pc == last->pc && call->sp == last->sp;
    if (goes_on) call = last;
    else *last = *call;
    thread_status status;
    if (read_thread_status(thread, &status) && status.is_stopped)
        return (wait_reason){.kind = WAIT_STOPPED};
    if (call->number < 0) return (wait_reason){.kind = WAIT_PAGE_FAULT};
    const known_call *known = known_calls, *end = known_calls + COUNT_OF(known_calls);
    while (known < end && known->number != call->number) known++;
    if (known == end) return (wait_reason){.kind = WAIT_CALL};
    wait_reason reason = {.kind = known->kind, .call = known->name};
    uint64_t argument = call->arguments[known->argument];
    switch (known->is) {
    case NOTHING: break;
    case DESCRIPTOR:
        reason.object = describe_descriptor(thread, (int)argument, &reason.kind);
        reason.is_for_room = strstr(known->name, "write") != NULL;
        break;
    case PATH: reason.object = read_path(thread, argument); break;
    case FUTEX: describe_futex(call, &reason); break;
    case POLL_LIST:
    case EPOLL_SET:
    case SELECT_SET: describe_poll(thread, call, known->is, &reason); break;
    }
    return reason;
}

uint32_t read_lock_holder(thread_id waiter, uint64_t futex) {
    struct {
        uint32_t lock, count, owner;
    } mutex = {0};
    read_memory(waiter.tid, futex, &mutex, sizeof mutex);
    return mutex.owner;
}
