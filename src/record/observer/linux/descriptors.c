#include "record/observer/linux/descriptors.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/bytes.h"
#include "record/pidfd.h"

typedef union {
    struct sockaddr any;
    struct sockaddr_un local;
    struct sockaddr_storage room;
} socket_address;

// A name that begins with a zero byte lies in no file system, and is written with an at sign.
static char *address_text(const socket_address *address, socklen_t size) {
    if (address->any.sa_family == AF_UNIX) {
        int length = (int)size - (int)offsetof(struct sockaddr_un, sun_path);
        const char *path = address->local.sun_path;
        if (length <= 0) return NULL;
        return *path ? jd_make_text("%.*s", length, path)
                     : jd_make_text("@%.*s", length - 1, path + 1);
    }
    char host[NI_MAXHOST], port[NI_MAXSERV];
    if (getnameinfo(&address->any, size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV) != 0)
        return NULL;
    return jd_make_text(strchr(host, ':') ? "[%s]:%s" : "%s:%s", host, port);
}

// Only a copy of the socket can be asked, which takes Linux 5.6.
static char *name_socket(uint32_t pid, int descriptor) {
    int process = pidfd_of(pid);
    int copy = process < 0 ? -1 : (int)syscall(SYS_pidfd_getfd, process, descriptor, 0);
    if (process >= 0) close(process);
    if (copy < 0) return NULL;
    socket_address address = {0};
    socklen_t size = sizeof address;
    char *name = getpeername(copy, &address.any, &size) == 0 ? address_text(&address, size) : NULL;
    size = sizeof address;
    if (!name && getsockname(copy, &address.any, &size) == 0) name = address_text(&address, size);
    close(copy);
    return name;
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

// It does not wait for the server of a file system, which may be what the thread waits for.
static bool is_pipe(const char *link) {
    struct statx facts;
    return statx(AT_FDCWD, link, AT_STATX_DONT_SYNC, STATX_TYPE, &facts) == 0 &&
           S_ISFIFO(facts.stx_mode);
}

char *describe_descriptor(thread_id thread, int descriptor, wait_kind *kind) {
    char link[64], target[PATH_MAX];
    snprintf(link, sizeof link, "/proc/%" PRIu32 "/task/%" PRIu32 "/fd/%d", thread.pid, thread.tid,
             descriptor);
    ssize_t size = readlink(link, target, sizeof target - 1);
    if (size <= 0) return NULL;
    target[size] = 0;
    bool is_socket = starts_with(target, "socket:");
    bool is_counter = strcmp(target, "anon_inode:[eventfd]") == 0;
    if (kind && is_socket) *kind = WAIT_SOCKET;
    if (kind && (is_counter || is_pipe(link))) *kind = WAIT_PIPE;
    if (kind && strcmp(target, "anon_inode:[timerfd]") == 0) *kind = WAIT_SLEEP;
    // All of these share one inode, so the descriptor has to tell them apart.
    if (is_counter) return jd_make_text("eventfd:[%d]", descriptor);
    char *address = is_socket ? name_socket(thread.pid, descriptor) : NULL;
    return address ? address : jd_copy_text(target);
}
