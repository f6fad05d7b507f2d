#include "os/files.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/bytes.h"
#include "base/clock.h"

static int errno_of(int result) { return result == 0 ? 0 : errno; }

// ---- Opening and closing

int file_open(const char *path, open_mode mode) {
    static const int flags[] = {[OPEN_TO_READ] = O_RDONLY,
                                [OPEN_TO_READ_AT_ONCE] = O_RDONLY | O_NONBLOCK,
                                [OPEN_TO_WRITE] = O_WRONLY};
    return open(path, flags[mode] | O_CLOEXEC);
}

FILE *file_open_stream(const char *path) { return fopen(path, "rbe"); }

int file_reopen_to_read(int file) {
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    errno = ESPIPE;
    return facts_of_file(file).is_regular ? file_open(path, OPEN_TO_READ) : -1;
}

// It asks where the open file lies, so a link that changes meanwhile cannot lead out.
static bool lies_under(int file, const char *directory) {
    char link[64];
    char path[PATH_SIZE];
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    ssize_t length = readlink(link, path, sizeof path);
    size_t prefix = strcmp(directory, "/") == 0 ? 0 : strlen(directory);
    return length > (ssize_t)prefix && memcmp(path, directory, prefix) == 0 && path[prefix] == '/';
}

int file_open_under(const char *directory, const char *relative_path) {
    char *path = jd_make_text("%s/%s", directory, relative_path);
    int place = open(path, O_PATH | O_CLOEXEC);
    int failure = errno;
    free(path);
    int file = -1;
    if (place >= 0) {
        failure = EXDEV;
        if (lies_under(place, directory)) {
            file = file_reopen_to_read(place);
            failure = errno;
        }
        close(place);
    }
    errno = failure;
    return file;
}

int memory_file(void) { return memfd_create("judder-scratch", MFD_CLOEXEC); }

int file_duplicate(int file) { return fcntl(file, F_DUPFD_CLOEXEC, 0); }

void file_redirect(int file, int target) { dup3(target, file, O_CLOEXEC); }

int file_close(int file) { return file < 0 ? 0 : errno_of(close(file)); }

static const char *temporary_directory(void) {
    const char *directory = getenv("TMPDIR");
    return directory && *directory ? directory : "/tmp";
}

int temporary_file(void) {
    int file = open(temporary_directory(), O_TMPFILE | O_RDWR | O_EXCL | O_CLOEXEC, 0600);
    if (file >= 0) return file;

    // Some file systems can only have a name taken away.
    char *path = jd_make_text("%s/judder-XXXXXX", temporary_directory());
    file = mkostemp(path, O_CLOEXEC);
    int failure = errno;
    if (file >= 0) unlink(path);
    free(path);
    errno = failure;
    return file;
}

bool temporary_failure(jd_error *error, const char *subject, int code) {
    return jd_fail(error,
                   "%s needs a temporary file in %s: %s; set TMPDIR to a directory with room",
                   subject, temporary_directory(), strerror(code));
}

// ---- Reading

ptrdiff_t read_some(int file, void *into, size_t size) {
    ssize_t got;
    do got = read(file, into, size);
    while (got < 0 && errno == EINTR);
    return got;
}

size_t read_at(int file, void *into, size_t size, uint64_t offset) {
    size_t done = 0;
    while (done < size) {
        ssize_t got = pread(file, (char *)into + done, size - done, (off_t)(offset + done));
        if (got == 0) errno = 0;
        if (got > 0) done += (size_t)got;
        else if (errno != EINTR) break;
    }
    return done;
}

bool file_is_at_start(int file) { return lseek(file, 0, SEEK_CUR) == 0; }

// ---- Writing

int write_all(int file, const void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t written = write(file, (const char *)data + done, size - done);
        if (written >= 0) done += (size_t)written;
        else if (errno != EINTR) return errno;
    }
    return 0;
}

int write_at(int file, const void *data, size_t size, uint64_t offset) {
    for (size_t done = 0; done < size;) {
        ssize_t written =
            pwrite(file, (const char *)data + done, size - done, (off_t)(offset + done));
        if (written >= 0) done += (size_t)written;
        else if (errno != EINTR) return errno;
    }
    return 0;
}

int file_make_empty(int file) { return errno_of(ftruncate(file, 0)); }

int file_discard_start(int file, uint64_t size) {
    return errno_of(fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, (off_t)size));
}

int file_sync(int file) { return errno_of(fdatasync(file)); }

// A failure shows when the file is made.
static void make_directories_above(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

// `draft` is a pattern for mkostemp().
static int save_by_way_of(char *draft, const char *path, const void *data, size_t size) {
    make_directories_above(draft);
    int file = mkostemp(draft, O_CLOEXEC);
    if (file < 0) return errno;
    int failure = write_all(file, data, size);
    if (!failure) failure = file_sync(file);
    if (!failure) failure = errno_of(rename(draft, path));
    if (failure) unlink(draft);
    close(file);
    return failure;
}

int file_save(const char *path, const void *data, size_t size) {
    char *resolved = path_resolve(path);
    if (resolved) path = resolved;
    char *draft = jd_make_text("%s.XXXXXX", path);
    int failure = save_by_way_of(draft, path, data, size);
    free(draft);
    free(resolved);
    return failure;
}

// ---- Asking

// A file can be given a time that nanoseconds in 64 bits do not reach.
static int64_t nanoseconds_of(struct timespec time) {
    int64_t seconds = LESSER(GREATER(time.tv_sec, 0), INT64_MAX / SECONDS - 1);
    return seconds * SECONDS + time.tv_nsec;
}

int64_t calendar_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return nanoseconds_of(now);
}

static file_facts facts_of_status(const struct stat *status) {
    return (file_facts){.exists = true,
                        .is_regular = S_ISREG(status->st_mode),
                        .is_directory = S_ISDIR(status->st_mode),
                        .size = (uint64_t)status->st_size,
                        .modified = nanoseconds_of(status->st_mtim),
                        .device = status->st_dev,
                        .inode = status->st_ino};
}

file_facts facts_of_file(int file) {
    struct stat status;
    if (fstat(file, &status) != 0) return (file_facts){0};
    file_facts facts = facts_of_status(&status);
    facts.is_terminal = S_ISCHR(status.st_mode) && isatty(file);
    return facts;
}

file_facts facts_of_path(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? facts_of_status(&status) : (file_facts){0};
}

bool path_is_readable(const char *path) { return access(path, R_OK) == 0; }

bool directory_is_readable(const char *path) { return access(path, R_OK | X_OK) == 0; }

char *path_resolve(const char *path) { return realpath(path, NULL); }

// The XDG specification has a relative path ignored.
bool find_settings_path(const char *name, char path[PATH_SIZE]) {
    const char *base = getenv("XDG_CONFIG_HOME"), *under = "";
    if (!base || *base != '/') {
        base = getenv("HOME");
        under = "/.config";
    }
    return base && *base == '/' &&
           snprintf(path, PATH_SIZE, "%s%s/judder/%s", base, under, name) < PATH_SIZE;
}
