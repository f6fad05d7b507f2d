#include "client/os.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/socket.h>

#include <sys/un.h>
#include <unistd.h>

#include "base/hash.h"
#include "event/handover.h"

// Kept from start-up, because a program may change its environment before it forks.
static struct {
    struct sockaddr_un address;
    socklen_t address_size;
    uint64_t token;
    char status_path[32];
    pid_t pid; // 0 if it lives in another PID namespace
} recorder;

static pthread_key_t thread_key;
static atomic_bool has_thread_key;

bool jd_os_find_recorder(jd_clock *clock) {
    const char *name = jd_os_environment(HANDOVER_VARIABLE);
    const char *colon = name ? strchr(name, ':') : NULL;
    if (!colon || (size_t)(colon - name) >= sizeof recorder.address.sun_path) return false;

    size_t length = (size_t)(colon - name);
    recorder.address.sun_family = AF_UNIX;
    memcpy(recorder.address.sun_path + 1, name, length);
    recorder.address_size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length);

    char *rest;
    recorder.token = strtoull(colon + 1, &rest, 16);
    if (*rest != ':') return false;
    *clock = (jd_clock)strtoul(rest + 1, NULL, 10);
    return true;
}

static int connect_to_recorder(void) {
    int link = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (link < 0) return -1;
    struct timeval patience = {2, 0};
    setsockopt(link, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    setsockopt(link, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    if (connect(link, (struct sockaddr *)&recorder.address, recorder.address_size) != 0) {
        close(link);
        return -1;
    }
    struct ucred peer;
    socklen_t size = sizeof peer;
    recorder.pid = getsockopt(link, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 ? peer.pid : 0;
    snprintf(recorder.status_path, sizeof recorder.status_path, "/proc/%d/stat", (int)recorder.pid);
    return link;
}

// The kernel gives each exec 16 new random bytes. They seed the stack protector, so only a short
// hash of them leaves the process.
static uint32_t image_id(void) {
    const void *seed = (const void *)getauxval(AT_RANDOM); // NOLINT(performance-no-int-to-ptr)
    return seed ? (uint32_t)jd_hash_bytes(seed, 16) : 0;
}

// Sets `*file` or `message->shm_id` to what backs the segment.
static segment *map_segment(int *file, handover *message) {
    void *memory = MAP_FAILED;
    struct rlimit file_size;
    if (getrlimit(RLIMIT_FSIZE, &file_size) == 0 && file_size.rlim_cur < sizeof(segment)) {
        message->shm_id = shmget(IPC_PRIVATE, sizeof(segment), SHM_NORESERVE | 0600);
        if (message->shm_id >= 0) memory = shmat(message->shm_id, NULL, 0);
    } else {
        *file = memfd_create("judder", MFD_CLOEXEC | MFD_ALLOW_SEALING);
        if (*file >= 0 && ftruncate(*file, sizeof(segment)) == 0 &&
            fcntl(*file, F_ADD_SEALS, F_SEAL_SHRINK) == 0)
            memory = mmap(NULL, sizeof(segment), PROT_READ | PROT_WRITE, MAP_SHARED, *file, 0);
    }
    if (memory == MAP_FAILED) {
        message->error = errno;
        return NULL;
    }
    // A core dump would otherwise fill in every page.
    madvise(memory, sizeof(segment), MADV_DONTDUMP);
    return memory;
}

static bool send_handover(int link, handover *message, int file) {
    alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof file)] = {0};
    struct iovec data = {message, sizeof *message};
    struct msghdr packet = {.msg_iov = &data, .msg_iovlen = 1};
    if (file >= 0) {
        packet.msg_control = control;
        packet.msg_controllen = sizeof control;
        struct cmsghdr *rights = CMSG_FIRSTHDR(&packet);
        rights->cmsg_len = CMSG_LEN(sizeof file);
        rights->cmsg_level = SOL_SOCKET;
        rights->cmsg_type = SCM_RIGHTS;
        memcpy(CMSG_DATA(rights), &file, sizeof file);
    }
    return sendmsg(link, &packet, MSG_NOSIGNAL) == (ssize_t)sizeof *message;
}

static segment *move_segment(segment *fresh, segment *replace) {
    if (!replace) return fresh;
    if (mremap(fresh, sizeof *fresh, sizeof *fresh, MREMAP_MAYMOVE | MREMAP_FIXED, replace) !=
        MAP_FAILED)
        return replace;
    munmap(fresh, sizeof *fresh);
    return NULL;
}

static segment *share_over(int link, void (*prepare)(segment *), segment *replace) {
    handover message = {recorder.token, SEGMENT_VERSION, image_id(), .shm_id = -1};
    int file = -1;
    segment *shared = map_segment(&file, &message);
    if (shared) prepare(shared);
    bool sent = send_handover(link, &message, file);
    if (file >= 0) close(file);
    if (message.shm_id >= 0) {
        // The recorder hangs up once it has attached. Removing the id sooner would lose the events
        // of a program that dies first.
        char nothing;
        while (sent && recv(link, &nothing, 1, 0) < 0 && errno == EINTR) continue;
        shmctl(message.shm_id, IPC_RMID, NULL);
    }
    if (shared && !sent) munmap(shared, sizeof(segment));
    return shared && sent ? move_segment(shared, replace) : NULL;
}

segment *jd_os_share_segment(void (*prepare)(segment *), segment *replace) {
    int cancellation;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    int link = connect_to_recorder();
    segment *shared = link >= 0 ? share_over(link, prepare, replace) : NULL;
    if (link >= 0) close(link);
    pthread_setcancelstate(cancellation, NULL);
    return shared;
}

segment *jd_os_private_segment(void (*prepare)(segment *), segment *replace) {
    segment *fresh = jd_os_map(sizeof *fresh);
    if (!fresh) return NULL;
    madvise(fresh, sizeof *fresh, MADV_NOHUGEPAGE);
    prepare(fresh);
    return move_segment(fresh, replace);
}

void jd_os_abandon_segment(segment *shared) {
    (void)mmap(shared, sizeof *shared, PROT_READ | PROT_WRITE,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
}

bool jd_os_recorder_is_dead(void) {
    return recorder.pid > 0 && kill(recorder.pid, 0) != 0 && errno == ESRCH;
}

bool jd_os_recorder_is_runnable(void) {
    char status[128];
    jd_os_read_file(recorder.status_path, status, sizeof status);
    // The state follows the name, which is in brackets.
    const char *name_end = strrchr(status, ')');
    return name_end && strncmp(name_end, ") R", 3) == 0;
}

void *jd_os_map(size_t size) {
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

void jd_os_unmap(void *memory, size_t size) { munmap(memory, size); }

// ThreadSanitizer does not follow mremap, and would report races in the program when another thread
// got the same addresses. Sizes only ever double, so copying costs little.
void jd_os_populate(void *pages, size_t size) {
    enum { POPULATE_WRITE = 23 }; // Linux 5.14; an older one refuses, and no harm is done
    madvise(pages, size, POPULATE_WRITE);
}

void *jd_os_remap(void *memory, size_t old_size, size_t new_size) {
    void *moved = new_size ? jd_os_map(new_size) : NULL;
    if (memory && moved) memcpy(moved, memory, old_size < new_size ? old_size : new_size);
    if (memory && (moved || !new_size)) munmap(memory, old_size);
    return moved;
}

const char *jd_os_environment(const char *name) { return secure_getenv(name); }

const char *jd_os_program_name(void) { return program_invocation_short_name; }

bool jd_os_install_hooks(void (*on_thread_exit)(void *), void (*before_fork)(void),
                         void (*in_child)(void)) {
    has_thread_key = pthread_key_create(&thread_key, on_thread_exit) == 0;
    return has_thread_key && pthread_atfork(before_fork, NULL, in_child) == 0;
}

void jd_os_watch_thread(void) {
    if (has_thread_key) pthread_setspecific(thread_key, &thread_key);
}

// If this copy of the library is inside a plugin that is being unloaded, threads must not call
// into it when they exit. The C library withdraws the fork hook by itself.
__attribute__((destructor)) static void remove_hooks(void) {
    if (atomic_exchange(&has_thread_key, false)) pthread_key_delete(thread_key);
}
