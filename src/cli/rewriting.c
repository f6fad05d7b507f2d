#include "cli/rewriting.h"

#include <errno.h>
#include <string.h>

#include "cli/command.h"
#include "cli/input.h"
#include "formats/cut/excerpt.h"
#include "os/files.h"
#include "store/file/replacement.h"
#include "store/file/write_lock.h"

static bool write_to_disk(int file) { return file_sync(file) == 0; }

static bool put_in_place(const trace *copy, const char *path, jd_error *error) {
    char *real_path = path_resolve(path);
    int named =
        real_path ? replacement_install(trace_descriptor(copy), real_path, write_to_disk) : -1;
    if (named < 0) jd_fail(error, "cannot replace %s: %s", path, strerror(errno));
    else file_close(named);
    free(real_path);
    return named >= 0;
}

bool rewrite_trace(const char *path, trace_rewriter *rewrite, void *context, bool *is_replaced,
                   jd_error *error) {
    *is_replaced = false;
    int reserved = open_reserved(path, false, error);
    if (reserved < 0) return false;
    trace *original = trace_open(path, (trace_options){0}, error);
    trace *copy = original ? rewrite(original, context, error) : NULL;
    bool is_unchanged = copy && copy == original;
    if (copy && !is_unchanged) {
        *is_replaced = put_in_place(copy, path, error);
        trace_close(copy);
    }
    if (original) trace_close(original);
    file_close(reserved);
    return is_unchanged || *is_replaced;
}

// ---- After recording

static trace *with_names(trace *original, void *names, jd_error *error) {
    return rename_stacks(original, names, show_progress, error);
}

void name_recording(const char *path, better_names *names) {
    jd_error error;
    bool is_replaced;
    if (names->stacks.count && facts_of_path(path).is_regular &&
        !rewrite_trace(path, with_names, names, &is_replaced, &error))
        warn("in %s, generated code lacks the names that it was given late: %s", path,
             error.message);
}

static trace *without_leaks(trace *original, void *context, jd_error *error) {
    (void)context;
    return mend_leaks(original, show_progress, error);
}

bool mend_recording(const char *path) {
    if (!facts_of_path(path).is_regular) return false;
    jd_error error;
    bool is_replaced;
    if (!rewrite_trace(path, without_leaks, NULL, &is_replaced, &error))
        warn("in %s, later zones stay nested in those that were never ended: %s", path,
             error.message);
    return is_replaced;
}
