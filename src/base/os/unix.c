// The rest of base/os.h on a POSIX system other than Linux, such as macOS.
#include <fcntl.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "base/macros.h"
#include "base/os.h"

size_t jd_read_small_file(const char *path, char *text, size_t size) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t got = file >= 0 ? read(file, text, size - 1) : 0;
    if (file >= 0) close(file);
    text[GREATER(got, 0)] = 0;
    return (size_t)GREATER(got, 0);
}

bool jd_ask_about_tsc(bool *is_trusted) { return *is_trusted = false; }

uint64_t jd_monotonic_clock_id(void) { return 0; }

const char *jd_environment(const char *name) {
    return getuid() == geteuid() && getgid() == getegid() ? getenv(name) : NULL;
}

// POSIX has nothing to wait on that a signal handler may use. So the sleeper looks, more rarely the
// longer it is prepared to wait.
void jd_futex_wait(_Atomic uint32_t *word, uint32_t seen, long timeout_ns) {
    enum { LOOKS = 50 };
    for (int look = 0; look < LOOKS && *word == seen; look++)
        nanosleep(&(struct timespec){0, timeout_ns / LOOKS}, NULL);
}

void jd_futex_wake(_Atomic uint32_t *word, int sleepers) {
    (void)word;
    (void)sleepers;
}
