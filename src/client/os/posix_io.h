// Handles as descriptors, for the files of POSIX systems.
#ifndef JUDDER_CLIENT_OS_POSIX_IO_H
#define JUDDER_CLIENT_OS_POSIX_IO_H

#include <errno.h>
#include <sys/resource.h>

#include "client/os_io.h"

// Takes over a descriptor, and moves it up to `least` if it can. Returns false for -1.
bool jd_os_adopt(int descriptor, int least, os_handle *handle);
// -1 if it is no longer ours.
int jd_os_descriptor(const os_handle *handle);
// Whether a file may grow so large without SIGXFSZ.
static inline bool jd_os_allows_file_size(uint64_t size) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur >= size) return true;
    errno = EFBIG;
    return false;
}

#endif
