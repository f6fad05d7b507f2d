// The files that a program writes: plain files, rings and snapshots. None of them replaces a file
// of another kind, or one that is being written, and whoever has the old file open keeps it.
#ifndef JUDDER_CLIENT_CAPTURE_FILES_H
#define JUDDER_CLIENT_CAPTURE_FILES_H

#include "base/error.h"
#include "client/os_io.h"

enum { SUFFIXED_PATH_SIZE = OS_PATH_SIZE + 64 };

typedef enum { KIND_WIRE, KIND_RING } file_kind;

// Whether the file at `path` is of that kind, empty or absent.
bool jd_check_kind(const char *path, file_kind kind, jd_error *error);
// As jd_os_open_file(), but a file of another kind fails. It fills in `error` unless it has opened.
file_opening jd_open_of_kind(const char *path, file_kind kind, os_handle *file, jd_error *error);

// Makes `file`, which is open at `path`, an empty one.
bool jd_start_file_anew(const char *path, os_handle *file);

// A new file beside the regular one whose place it is to take.
typedef struct {
    os_handle file;
    char target[OS_PATH_SIZE], passing[SUFFIXED_PATH_SIZE];
} file_replacement;

// It has the other's permissions. The caller keeps other writers from `path` until the end.
bool jd_open_replacement(file_replacement *fresh, const char *path);
// Puts it in place if `is_whole`, where it stays open. Otherwise, or if that fails, it is removed.
bool jd_finish_replacement(file_replacement *fresh, bool is_whole);

#endif
