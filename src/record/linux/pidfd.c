#include "record/pidfd.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/os.h"

// From <linux/pidfd.h> and <asm/socket.h>, which lack them on the systems that Judder builds on.
typedef struct {
    uint64_t mask, cgroup;
    uint32_t ids[11];
    int32_t exit_code;
} pidfd_facts;

#define ASK_FOR_FACTS _IOWR(0xff, 11, pidfd_facts)
enum { FACT_OF_EXIT = 1 << 3, OPTION_PEER_PIDFD = 77 };

int pidfd_of(uint32_t pid) { return (int)syscall(SYS_pidfd_open, pid, 0); }

int pidfd_of_peer(int socket, uint32_t pid) {
    int handle;
    socklen_t size = sizeof handle;
    bool is_told = getsockopt(socket, SOL_SOCKET, OPTION_PEER_PIDFD, &handle, &size) == 0;
    return is_told ? handle : pidfd_of(pid);
}

bool process_has_ended(uint32_t pid, int handle) {
    if (handle >= 0) return poll(&(struct pollfd){handle, POLLIN, 0}, 1, 0) > 0;
    return kill((pid_t)pid, 0) != 0 && errno == ESRCH;
}

// The fields of /proc/PID/stat, counting from 1.
enum { STATE_FIELD = 3, FLAGS_FIELD = 9, EXIT_CODE_FIELD = 52 };

// `state` is the letter. Returns false if the process is gone.
static bool read_stat_field(uint32_t pid, int wanted, char *state, long long *value) {
    char path[32], fields[2048];
    snprintf(path, sizeof path, "/proc/%u/stat", pid);
    jd_read_small_file(path, fields, sizeof fields);
    const char *at = strrchr(fields, ')');
    if (!at || at[1] != ' ') return false;
    *state = at[2];
    for (int field = STATE_FIELD; at && field <= wanted; field++) at = strchr(at + 1, ' ');
    if (at) *value = strtoll(at, NULL, 10);
    return at != NULL;
}

bool process_is_dying(uint32_t pid) {
    enum { PF_SIGNALED = 0x400 }; // from the kernel's <linux/sched.h>
    char state;
    long long flags;
    return read_stat_field(pid, FLAGS_FIELD, &state, &flags) && (flags & PF_SIGNALED);
}

static bool find_status_of_zombie(uint32_t pid, int *status) {
    char state;
    long long code;
    if (!read_stat_field(pid, EXIT_CODE_FIELD, &state, &code) || state != 'Z') return false;
    *status = (int)code;
    return true;
}

static bool find_status_of_reaped(int handle, int *status) {
    pidfd_facts facts = {.mask = FACT_OF_EXIT};
    if (ioctl(handle, ASK_FOR_FACTS, &facts) != 0 || !(facts.mask & FACT_OF_EXIT)) return false;
    *status = facts.exit_code;
    return true;
}

// In this order, it makes no difference when the parent reaps it.
bool find_wait_status(uint32_t pid, int handle, int *status) {
    return find_status_of_zombie(pid, status) || find_status_of_reaped(handle, status);
}
