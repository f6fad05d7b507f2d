#include "store/write_lock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

static struct flock lock_of(write_lock which, short type) {
    return (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = which, .l_len = 1};
}

bool write_lock_take(int file, write_lock which) {
    struct flock lock = lock_of(which, F_WRLCK);
    return fcntl(file, F_OFD_SETLK, &lock) == 0 || (errno != EAGAIN && errno != EACCES);
}

void write_lock_release(int file, write_lock which) {
    struct flock lock = lock_of(which, F_UNLCK);
    fcntl(file, F_OFD_SETLK, &lock);
}

bool write_lock_is_held(int file, write_lock which) {
    struct flock lock = lock_of(which, F_RDLCK);
    return fcntl(file, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

bool is_locked_by_program(int file) {
    bool is_locked = flock(file, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    flock(file, LOCK_UN);
    return is_locked;
}
