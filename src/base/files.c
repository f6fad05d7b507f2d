#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/bytes.h"

int write_all(int file, const void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t written = write(file, (const char *)data + done, size - done);
        if (written >= 0) done += (size_t)written;
        else if (errno != EINTR) return errno;
    }
    return 0;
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
