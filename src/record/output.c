#include "record/output.h"

#include <errno.h>
#include <string.h>

#include "os/files.h"
#include "store/file/chunk.h"
#include "store/file/replacement.h"
#include "store/file/write_lock.h"

static bool is_trace(const char *path) {
    int file = file_open(path, OPEN_TO_READ);
    if (file < 0) return false;
    header_state header = read_file_header(file, &(uint32_t){0});
    file_close(file);
    return header != HEADER_FOREIGN;
}

static bool lock_as_growing(int file) {
    return write_lock_take(file, FILE_RESERVED) && write_lock_take(file, FILE_GROWING);
}

static bool start_beside(output_file *output, const char *path, bool is_forced, jd_error *error) {
    if (!is_forced && !is_trace(path))
        return jd_fail(error,
                       "%s is not a Judder trace, and is left as it is; choose another file with "
                       "-o, or replace it with --force",
                       path);
    int fresh = replacement_open(output->path);
    if (fresh < 0) fresh = temporary_file();
    if (fresh < 0) return temporary_failure(error, path, errno);
    output->earlier = output->file;
    output->file = fresh;
    return true;
}

bool output_open(output_file *output, const char *path, bool is_forced, jd_error *error) {
    *output = (output_file){.earlier = -1, .is_new = !facts_of_path(path).exists};
    output->file = open_reserved(path, true, error);
    if (output->file < 0) return false;
    file_facts facts = facts_of_file(output->file);
    if (!facts.is_regular) return true;
    output->path = path_resolve(path);
    if (!output->path) output->path = jd_copy_text(path); // a descriptor's, with no other name
    if (!facts.size) return lock_as_growing(output->file);
    if (start_beside(output, path, is_forced, error)) return true;
    output_close(output);
    return false;
}

// A user may be able to write to a file and not to replace it, as when it is mounted into a
// container by itself.
static int overwrite_earlier(output_file *output) {
    int failure = file_make_empty(output->earlier);
    if (!failure) failure = copy_contents(output->file, output->earlier);
    if (!failure) lock_as_growing(output->earlier);
    return failure;
}

int output_put_in_place(output_file *output) {
    if (output_is_in_place(output)) return 0;
    int named = replacement_install(output->file, output->path, lock_as_growing);
    if (named < 0) {
        if (errno == ENOSPC || errno == EDQUOT) return errno;
        int failure = overwrite_earlier(output);
        if (failure) return failure;
    }
    file_redirect(output->file, named < 0 ? output->earlier : named);
    file_close(named);
    file_close(output->earlier);
    output->earlier = -1;
    return 0;
}

int output_close(output_file *output) {
    file_close(output->earlier);
    free(output->path);
    return file_close(output->file);
}

void output_give_up(output_file *output) {
    int named = output_is_in_place(output) ? output->file : output->earlier;
    write_lock_release(named, FILE_RESERVED);
    write_lock_release(named, FILE_GROWING);
}

void output_abandon(output_file *output) {
    if (output->is_new && output->path) remove(output->path);
    output_close(output);
}
