#include "store/file/replacement.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/bytes.h"
#include "os/files.h"

// Where the file system cannot have a file without a name, it is made elsewhere and copied.
int replacement_open(const char *path) {
    char *copy = jd_copy_text(path);
    const char *directory = dirname(copy);
    int file = open(directory, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
    if (file < 0 && (errno == EOPNOTSUPP || errno == EISDIR) && access(directory, W_OK) == 0)
        file = temporary_file();
    int failure = errno;
    free(copy);
    errno = failure;
    return file;
}

int copy_contents(int from, int to) {
    off_t at = 0;
    ssize_t size;
    do size = sendfile(to, from, &at, 1 << 30);
    while (size > 0);
    return size < 0 ? errno : 0;
}

static int give_up(int file, const char *path, int failure) {
    close(file);
    unlink(path);
    errno = failure;
    return -1;
}

static int give_name(int file, const char *path) {
    char own[64];
    snprintf(own, sizeof own, "/proc/self/fd/%d", file);
    if (linkat(AT_FDCWD, own, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0)
        return fcntl(file, F_DUPFD_CLOEXEC, 0);
    int copy = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (copy < 0) return -1;
    int failure = copy_contents(file, copy);
    return failure ? give_up(copy, path, failure) : copy;
}

static int install_by_way_of(const char *passing, int file, const char *path,
                             bool (*prepare)(int file)) {
    int named = give_name(file, passing);
    if (named < 0) return -1;
    struct stat old;
    if (stat(path, &old) == 0) fchmod(named, old.st_mode & 0777);
    bool is_in_place = (!prepare || prepare(named)) && rename(passing, path) == 0;
    return is_in_place ? named : give_up(named, passing, errno);
}

// Only a rename can replace a file, so the new one has a passing name. No signal may come
// meanwhile.
int replacement_install(int file, const char *path, bool (*prepare)(int file)) {
    char *copy = jd_copy_text(path);
    char *passing = jd_make_text("%s/.judder-%ld", dirname(copy), (long)getpid());
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    int named = install_by_way_of(passing, file, path, prepare);
    int failure = errno;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    free(passing);
    free(copy);
    errno = failure;
    return named;
}
