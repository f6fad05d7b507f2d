#include "record/output.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/write_lock.h"

static bool is_regular(int file) {
    struct stat status;
    return fstat(file, &status) == 0 && S_ISREG(status.st_mode);
}

bool output_open(output_file *output, const char *path, jd_error *error) {
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    *output = (output_file){.path = path, .is_new = file >= 0};
    if (file < 0 && errno == EEXIST) file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0) return jd_fail(error, "cannot write %s: %s", path, strerror(errno));
    // Emptying a ring would kill its program.
    const char *writer = !is_regular(file)                       ? NULL
                         : is_locked_by_program(file)            ? "a running program"
                         : !write_lock_take(file, FILE_RESERVED) ? "another recorder"
                                                                 : NULL;
    if (writer) {
        close(file);
        return jd_fail(error, "%s is writing %s; choose another file with -o", writer, path);
    }
    output->file = file;
    return true;
}

int output_claim(output_file *output) {
    bool holds_data = !output->is_claimed && !output->is_new && is_regular(output->file);
    if (holds_data && ftruncate(output->file, 0) != 0) return errno;
    if (!output->is_claimed && is_regular(output->file))
        write_lock_take(output->file, FILE_GROWING);
    output->is_claimed = true;
    return 0;
}

int output_close(output_file *output) { return close(output->file) == 0 ? 0 : errno; }

void output_give_up(output_file *output) {
    write_lock_release(output->file, FILE_RESERVED);
    write_lock_release(output->file, FILE_GROWING);
}

void output_abandon(output_file *output) {
    if (output->is_new) unlink(output->path);
    close(output->file);
}
