#include "record/listener.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "event/handover.h"
#include "record/pidfd.h"

enum { GREETING_LIMIT = 256 };

bool listener_open(listener *self, jd_clock clock, jd_error *error) {
    *self = (listener){.socket = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)};
    uint64_t secrets[2] = {0};
    bool has_secrets = getrandom(secrets, sizeof secrets, 0) == sizeof secrets;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    char *name = address.sun_path + 1;
    int length = snprintf(name, 32, "judder-%016" PRIx64, secrets[0]);
    socklen_t size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
    if (!has_secrets || self->socket < 0 ||
        bind(self->socket, (struct sockaddr *)&address, size) != 0 ||
        listen(self->socket, SOMAXCONN) != 0)
        return jd_fail(error, "cannot open a Unix socket for the program to reach: %s",
                       strerror(errno));
    self->token = secrets[1];
    snprintf(self->address, sizeof self->address, "%.32s:%" PRIx64 ":%d", name, self->token,
             (int)clock);
    return true;
}

// The seal matters: reading a file that has shrunk under its mapping would kill the recorder.
void *map_sealed_file(int file, size_t size, size_t offset) {
    struct stat status;
    int seals = fcntl(file, F_GET_SEALS);
    if (seals < 0 || fstat(file, &status) != 0) return NULL;
    errno = EINVAL;
    if (!(seals & F_SEAL_SHRINK) || (size_t)status.st_size != offset + size) return NULL;
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, (off_t)offset);
    return memory == MAP_FAILED ? NULL : memory;
}

static void *map_shared_memory(int id) {
    struct shmid_ds status;
    if (shmctl(id, IPC_STAT, &status) != 0) return NULL;
    errno = EINVAL;
    if (status.shm_segsz != sizeof(segment)) return NULL;
    void *memory = shmat(id, NULL, 0);
    if (memory == MAP_FAILED) return NULL;
    shmctl(id, IPC_RMID, NULL);
    return memory;
}

static void map_segment(const handover *message, int file, arrival *out) {
    if (message->version != SEGMENT_VERSION) {
        jd_fail(&out->problem,
                "its libjudder writes segments of version %" PRIu32 ", and this judder reads "
                "version %d; upgrade judder",
                message->version, SEGMENT_VERSION);
    } else if (message->error) {
        jd_fail(&out->problem, "it could not reserve %zu MB of address space to share: %s",
                sizeof(segment) >> 20, strerror(message->error));
    } else {
        out->shared = message->shm_id >= 0 ? map_shared_memory(message->shm_id)
                                           : map_sealed_file(file, sizeof(segment), 0);
        if (!out->shared)
            jd_fail(&out->problem, "its shared memory cannot be mapped: %s", strerror(errno));
    }
}

typedef enum { GREETING_PENDING, GREETING_REFUSED, GREETING_TAKEN } greeting;

static greeting read_greeting(const listener *self, int link, arrival *out) {
    handover message;
    alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    struct iovec data = {&message, sizeof message};
    // Room for exactly one descriptor, so that the kernel closes any others.
    struct msghdr packet = {.msg_iov = &data,
                            .msg_iovlen = 1,
                            .msg_control = control,
                            .msg_controllen = CMSG_LEN(sizeof(int))};
    ssize_t size = recvmsg(link, &packet, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    if (size < 0) return errno == EAGAIN ? GREETING_PENDING : GREETING_REFUSED;

    int file = -1;
    const struct cmsghdr *rights = CMSG_FIRSTHDR(&packet);
    if (rights && rights->cmsg_type == SCM_RIGHTS && rights->cmsg_len == CMSG_LEN(sizeof file))
        memcpy(&file, CMSG_DATA(rights), sizeof file);
    struct ucred peer;
    socklen_t peer_size = sizeof peer;
    bool is_ours = size == sizeof message && message.token == self->token &&
                   getsockopt(link, SOL_SOCKET, SO_PEERCRED, &peer, &peer_size) == 0;
    if (is_ours) {
        *out = (arrival){.pid = (uint32_t)peer.pid, .image = message.image};
        out->handle = pidfd_of_peer(link, (uint32_t)peer.pid);
        map_segment(&message, file, out);
    }
    if (file >= 0) close(file);
    return is_ours ? GREETING_TAKEN : GREETING_REFUSED;
}

static void hang_up(listener *self, size_t index) {
    int *links = self->greeting.items;
    close(links[index]);
    memmove(links + index, links + index + 1, (--self->greeting.count - index) * sizeof *links);
}

// Arrivals are taken in order, since one that follows an exec replaces the one before it.
bool listener_accept(listener *self, arrival *out) {
    for (size_t i = 0;;) {
        if (i == self->greeting.count) {
            int link = accept4(self->socket, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
            if (link < 0) return false;
            if (i == GREETING_LIMIT) {
                hang_up(self, 0);
                i--;
            }
            ARRAY_PUSH(self->greeting, link);
        }
        greeting state = read_greeting(self, self->greeting.items[i], out);
        if (state == GREETING_PENDING) i++;
        else hang_up(self, i);
        if (state == GREETING_TAKEN) return true;
    }
}

void listener_close(listener *self) {
    while (self->greeting.count) hang_up(self, 0);
    ARRAY_FREE(self->greeting);
    if (self->socket >= 0) close(self->socket);
    self->socket = -1;
}

void unmap_segment(segment *shared) { munmap(shared, sizeof *shared); }
