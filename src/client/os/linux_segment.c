// The segment and the attach area on Linux, and the recorder that reaches them.
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/os/linux.h"
#include "client/os.h"
#include "client/os/posix_io.h"
#include "client/process.h"
#include "event/handover.h"

// ---- Memory to share

// The seal lets a recorder map it without fear of SIGBUS. Returns -1 if it fails.
static int create_shared_file(const char *name, size_t size) {
    int file = memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (file < 0 ||
        (ftruncate(file, (off_t)size) == 0 && fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK) == 0))
        return file;
    close(file);
    return -1;
}

static segment *as_segment(void *memory) {
    if (!memory || memory == MAP_FAILED) return NULL;
    // A core dump would otherwise fill in every page.
    madvise(memory, sizeof(segment), MADV_DONTDUMP);
    madvise(memory, sizeof(segment), MADV_NOHUGEPAGE);
    return memory;
}

static segment *as_shared_segment(void *memory) {
    if (memory != MAP_FAILED) jd_os_note_mapping(memory, sizeof(segment));
    return as_segment(memory);
}

static segment *map_shared_file(int file, off_t offset) {
    return as_shared_segment(
        mmap(NULL, sizeof(segment), PROT_READ | PROT_WRITE, MAP_SHARED, file, offset));
}

static segment *move_segment(segment *fresh, segment *replace) {
    if (!replace) return fresh;
    jd_os_forget_mapping(fresh);
    if (mremap(fresh, sizeof *fresh, sizeof *fresh, MREMAP_MAYMOVE | MREMAP_FIXED, replace) !=
        MAP_FAILED)
        return replace;
    munmap(fresh, sizeof *fresh);
    return NULL;
}

static void make_private(void *memory, size_t size) {
    (void)mmap(memory, size, PROT_READ | PROT_WRITE,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
}

void jd_os_abandon_segment(segment *shared) { make_private(shared, sizeof *shared); }

void jd_os_populate(void *pages, size_t size) {
    enum { POPULATE_WRITE = 23 }; // Linux 5.14; an older one refuses, and no harm is done
    madvise(pages, size, POPULATE_WRITE);
}

// ---- The attach area

static os_handle area_file;
static attach_area *own_area;
static bool is_attachable;

// The descriptor lies above those that most programs use, so their numbers are as without it.
static attach_area *map_area(attach_area *at) {
    enum { LEAST_DESCRIPTOR = 63, FILE_BYTES = ATTACH_AREA_BYTES + sizeof(segment) };
    if (!jd_os_allows_file_size(FILE_BYTES) ||
        !jd_os_adopt(create_shared_file(ATTACH_AREA_NAME, FILE_BYTES), LEAST_DESCRIPTOR,
                     &area_file))
        return NULL;
    void *memory = mmap(at, sizeof *at, PROT_READ | PROT_WRITE, MAP_SHARED | (at ? MAP_FIXED : 0),
                        (int)area_file.number, 0);
    if (memory != MAP_FAILED) return memory;
    jd_os_close_file(&area_file);
    return NULL;
}

attach_area *jd_os_open_attach_area(void) {
    own_area = getauxval(AT_SECURE) ? NULL : map_area(NULL);
    if (own_area) jd_os_note_mapping(own_area, sizeof *own_area);
    return own_area;
}

void jd_os_renew_attach_area(void) {
    jd_os_close_file(&area_file);
    if (own_area && !map_area(own_area)) make_private(own_area, sizeof *own_area);
}

// A plugin with its own copy of the library may be loaded any number of times.
__attribute__((destructor(101))) static void close_area(void) {
    if (!jd_is_sandboxed()) jd_os_close_file(&area_file);
}

segment *jd_os_own_segment(void (*prepare)(segment *), segment *replace) {
    segment *fresh = map_shared_file(jd_os_descriptor(&area_file), ATTACH_AREA_BYTES);
    is_attachable = fresh != NULL;
    if (!fresh) fresh = as_segment(jd_os_map(sizeof *fresh));
    if (!fresh) return NULL;
    prepare(fresh);
    return move_segment(fresh, replace);
}

bool jd_os_is_attachable(void) { return is_attachable; }

// ---- The reader

static _Atomic uint32_t reader_id;

void jd_os_watch_reader(uint32_t id) { reader_id = id; }

bool jd_os_reader_is_dead(void) {
    pid_t id = (pid_t)reader_id;
    return id > 0 && kill(id, 0) != 0 && errno == ESRCH;
}

// This may run in a signal handler, which rules out snprintf.
bool jd_os_reader_is_runnable(void) {
    char path[] = "/proc/0000000000/stat", status[128], *start = strrchr(path, '/');
    for (uint32_t id = reader_id; id; id /= 10) *--start = (char)('0' + id % 10);
    start = memmove(start - 6, path, 6);
    jd_read_small_file(start, status, sizeof status);
    // The state follows the name, which is in brackets.
    const char *name_end = strrchr(status, ')');
    return name_end && strncmp(name_end, ") R", 3) == 0;
}

// ---- Handing a segment to `judder record`

// Kept from start-up, because a program may change its environment before it forks.
static struct {
    struct sockaddr_un address;
    socklen_t address_size;
    uint64_t token;
} recorder;

bool jd_os_find_recorder(jd_clock *clock) {
    const char *name = jd_environment(HANDOVER_VARIABLE);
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
    // Its id is 0 if it lives in another PID namespace.
    reader_id =
        getsockopt(link, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 ? (uint32_t)peer.pid : 0;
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
    segment *shared = NULL;
    if (jd_os_allows_file_size(sizeof(segment))) {
        *file = create_shared_file("judder", sizeof(segment));
        if (*file >= 0) shared = map_shared_file(*file, 0);
    } else {
        message->shm_id = shmget(IPC_PRIVATE, sizeof(segment), SHM_NORESERVE | 0600);
        if (message->shm_id >= 0) shared = as_shared_segment(shmat(message->shm_id, NULL, 0));
    }
    if (!shared) message->error = errno;
    return shared;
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

static segment *share_over(int link, void (*prepare)(segment *), segment *replace) {
    handover message = {recorder.token, SEGMENT_VERSION, image_id(), .shm_id = -1};
    int file = -1;
    segment *shared = map_segment(&file, &message);
    if (shared) {
        prepare(shared);
        shared->header.has_monotonic_offset =
            jd_read_monotonic_offset("self", &shared->header.monotonic_offset);
    }
    bool sent = send_handover(link, &message, file);
    if (file >= 0) close(file);
    if (message.shm_id >= 0) {
        // The recorder hangs up once it has attached. Removing the id sooner would lose the events
        // of a program that dies first.
        char nothing;
        while (sent && recv(link, &nothing, 1, 0) < 0 && errno == EINTR) continue;
        shmctl(message.shm_id, IPC_RMID, NULL);
    }
    if (shared && !sent) jd_os_unmap(shared, sizeof(segment));
    return shared && sent ? move_segment(shared, replace) : NULL;
}

segment *jd_os_share_segment(void (*prepare)(segment *), segment *replace) {
    int link = connect_to_recorder();
    segment *shared = link >= 0 ? share_over(link, prepare, replace) : NULL;
    if (link >= 0) close(link);
    return shared;
}
