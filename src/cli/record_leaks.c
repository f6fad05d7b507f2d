#include "cli/record_leaks.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/input.h"
#include "formats/cut/excerpt.h"
#include "store/file/replacement.h"
#include "store/file/write_lock.h"

static bool put_in_place(const trace *mended, const char *path, jd_error *error) {
    char *real_path = realpath(path, NULL);
    int named = real_path ? replacement_install(trace_descriptor(mended), real_path, NULL) : -1;
    if (named < 0) jd_fail(error, "cannot replace it: %s", strerror(errno));
    else close(named);
    free(real_path);
    return named >= 0;
}

// Returns false if it fails.
static bool replace_if_leaky(const char *path, bool *is_replaced, jd_error *error) {
    trace *recorded = trace_open(path, (trace_options){0}, error);
    if (!recorded) return false;
    trace *mended = mend_leaks(recorded, show_progress, error);
    bool is_done = mended == recorded;
    if (mended && mended != recorded) {
        is_done = *is_replaced = put_in_place(mended, path, error);
        trace_close(mended);
    }
    trace_close(recorded);
    return is_done;
}

bool mend_recording(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) return false;
    jd_error error;
    bool is_replaced = false;
    int reserved = open_reserved(path, 0, &error);
    if (reserved < 0 || !replace_if_leaky(path, &is_replaced, &error))
        warn("in %s, later zones stay nested in those that were never ended: %s", path,
             error.message);
    if (reserved >= 0) close(reserved);
    return is_replaced;
}
