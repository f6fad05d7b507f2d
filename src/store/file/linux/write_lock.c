#include "store/file/write_lock.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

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

// A program takes its own lock and then asks about ours, so one of the two always sees the other.
static const char *other_writer(int file) {
    if (!write_lock_take(file, FILE_RESERVED)) return "another recorder";
    return is_locked_by_program(file) ? "a running program" : NULL;
}

int open_reserved(const char *path, bool may_create, jd_error *error) {
    for (;;) {
        int file = open(path, O_WRONLY | O_CLOEXEC | (may_create ? O_CREAT : 0), 0666);
        struct stat opened, named;
        if (file < 0 || fstat(file, &opened) != 0) {
            jd_fail(error, "cannot write %s: %s", path, strerror(errno));
            if (file >= 0) close(file);
            return -1;
        }
        if (!S_ISREG(opened.st_mode)) return file;
        const char *writer = other_writer(file);
        // A writer lets go of a file once it has put another in its place.
        if (!writer && stat(path, &named) == 0 && named.st_ino == opened.st_ino) return file;
        close(file);
        if (writer) {
            jd_fail(error, "%s is writing %s; wait for it, or choose another file", writer, path);
            return -1;
        }
    }
}
