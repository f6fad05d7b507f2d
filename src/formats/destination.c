#include "formats/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include <zlib.h>

#include "base/files.h"

struct destination {
    const char *name;
    char *path; // past any link; NULL if it is written as it goes
    int file, error;
    mode_t mode; // of the file that it replaces, or 0
    gzFile stream;
};

// Where the file system cannot have a file without a name, it is made elsewhere and copied.
static int open_unnamed(const char *path) {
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

static int open_file(destination *self, const char *path) {
    struct stat status;
    if (strcmp(path, "-") == 0) return fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode)) return open(path, O_WRONLY | O_CLOEXEC);
    if (exists && access(path, W_OK) != 0) return -1;
    self->mode = exists ? status.st_mode & 0777 : 0;
    self->path = exists ? realpath(path, NULL) : jd_copy_text(path);
    return self->path ? open_unnamed(self->path) : -1;
}

destination *destination_open(const char *path, bool is_gzipped, jd_error *error) {
    destination *self = jd_alloc(1, sizeof *self);
    self->name = strcmp(path, "-") == 0 ? "stdout" : path;
    self->file = open_file(self, path);
    if (self->file >= 0)
        self->stream = gzdopen(fcntl(self->file, F_DUPFD_CLOEXEC, 0), is_gzipped ? "w" : "wT");
    if (self->stream) {
        gzbuffer(self->stream, 256 << 10);
        return self;
    }
    jd_fail(error, "cannot write %s: %s", self->name, strerror(errno));
    destination_abandon(self);
    return NULL;
}

void destination_write(destination *self, const void *data, size_t size) {
    if (!self->error && gzfwrite(data, 1, size, self->stream) != size)
        self->error = errno ? errno : EIO;
}

void destination_line(void *self, const char *line) {
    destination_write(self, line, strlen(line));
    destination_write(self, "\n", 1);
}

bool destination_has_failed(const destination *self) { return self->error; }

// ---- Naming it. These return false and set errno.

static bool copy_to(int file, const char *path) {
    int copy = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (copy < 0) return false;
    ssize_t size;
    for (off_t at = 0; (size = sendfile(copy, file, &at, 1 << 30)) > 0;) {
    }
    int failure = size < 0 || fdatasync(copy) != 0 ? errno : 0;
    close(copy);
    if (failure) unlink(path);
    errno = failure;
    return !failure;
}

static bool link_to(int file, const char *path) {
    char own[64];
    snprintf(own, sizeof own, "/proc/self/fd/%d", file);
    return linkat(AT_FDCWD, own, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

// Only a rename can replace a file, so the new one has a passing name. No signal may come
// meanwhile.
static bool replace(const destination *self) {
    char *copy = jd_copy_text(self->path);
    char *passing = jd_make_text("%s/.judder-%ld", dirname(copy), (long)getpid());
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    bool is_named = link_to(self->file, passing) || copy_to(self->file, passing);
    if (is_named && self->mode) chmod(passing, self->mode);
    int failure = is_named && rename(passing, self->path) == 0 ? 0 : errno;
    if (failure && is_named) unlink(passing);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    free(passing);
    free(copy);
    errno = failure;
    return !failure;
}

bool destination_commit(destination *self, jd_error *error) {
    if (gzclose(self->stream) != Z_OK && !self->error) self->error = errno ? errno : EIO;
    self->stream = NULL;
    if (!self->error && self->path &&
        (fdatasync(self->file) != 0 || !(link_to(self->file, self->path) || replace(self))))
        self->error = errno;
    bool is_written =
        !self->error || jd_fail(error, "cannot write %s: %s", self->name, strerror(self->error));
    destination_abandon(self);
    return is_written;
}

void destination_abandon(destination *self) {
    if (self->stream) gzclose(self->stream);
    if (self->file >= 0) close(self->file);
    free(self->path);
    free(self);
}
