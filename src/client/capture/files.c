#include "client/capture/files.h"

#include <stdio.h>
#include <string.h>

#include "client/os.h"
#include "event/ring.h"
#include "event/wire.h"

// ---- Kinds

bool jd_check_kind(const char *path, file_kind kind, jd_error *error) {
    _Static_assert((int)WIRE_MAGIC_BYTES == (int)RING_MAGIC_BYTES, "one buffer serves both");
    char magic[RING_MAGIC_BYTES + 1];
    if (jd_os_file_size(path) <= 0) return true;
    jd_read_small_file(path, magic, sizeof magic);
    return strcmp(magic, kind == KIND_RING ? RING_MAGIC : WIRE_MAGIC) == 0 ||
           jd_fail(error, "%s is not %s, and is left as it is; choose another file, or remove it",
                   path, kind == KIND_RING ? "a ring" : "a wire stream");
}

file_opening jd_open_of_kind(const char *path, file_kind kind, os_handle *file, jd_error *error) {
    *file = (os_handle){0};
    if (!jd_check_kind(path, kind, error)) return FILE_FAILED;
    file_opening opening = jd_os_open_file(path, kind == KIND_RING, file);
    if (opening != FILE_OPENED)
        jd_fail(error, "cannot write %s: %s", path,
                opening == FILE_IN_USE ? "it is being written to" : jd_os_last_error());
    return opening;
}

// ---- Replacing

bool jd_open_replacement(file_replacement *fresh, const char *path) {
    if (!jd_os_real_path(path, fresh->target)) return false;
    snprintf(fresh->passing, sizeof fresh->passing, "%s.new-%u", fresh->target, jd_os_process_id());
    if (jd_os_open_file(fresh->passing, false, &fresh->file) != FILE_OPENED) return false;
    jd_os_copy_permissions(fresh->target, &fresh->file);
    jd_os_cut_file(&fresh->file, 0);
    return true;
}

bool jd_finish_replacement(file_replacement *fresh, bool is_whole) {
    if (is_whole && jd_os_rename(fresh->passing, fresh->target)) return true;
    jd_os_close_file(&fresh->file);
    jd_os_remove(fresh->passing);
    return false;
}

// A user may be able to write to a file and not to replace it, as when it is mounted into a
// container by itself. Windows replaces no file that is open.
bool jd_start_file_anew(const char *path, os_handle *file) {
    file_replacement fresh;
    bool is_replaced = jd_os_file_size(path) > 0 && jd_open_replacement(&fresh, path) &&
                       jd_finish_replacement(&fresh, true);
    if (!is_replaced) return jd_os_cut_file(file, 0);
    jd_os_close_file(file);
    *file = fresh.file;
    return true;
}
