#include "cli/record_leaks.h"

#include <errno.h>
#include <string.h>

#include "cli/command.h"
#include "cli/input.h"
#include "formats/cut/excerpt.h"
#include "os/files.h"
#include "store/file/replacement.h"
#include "store/file/write_lock.h"

static bool put_in_place(const trace *mended, const char *path, jd_error *error) {
    char *real_path = path_resolve(path);
    int named = real_path ? replacement_install(trace_descriptor(mended), real_path, NULL) : -1;
    if (named < 0) jd_fail(error, "cannot replace it: %s", strerror(errno));
    else file_close(named);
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
    if (!facts_of_path(path).is_regular) return false;
    jd_error error;
    bool is_replaced = false;
    int reserved = open_reserved(path, false, &error);
    if (reserved < 0 || !replace_if_leaky(path, &is_replaced, &error))
        warn("in %s, later zones stay nested in those that were never ended: %s", path,
             error.message);
    file_close(reserved);
    return is_replaced;
}
