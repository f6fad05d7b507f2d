#include "store/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/bytes.h"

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
