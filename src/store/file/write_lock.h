// The locks by which a recorder tells others what it is doing to a trace file. They end with the
// recorder, however it ends, and asking about them takes none.
//
// They are the byte locks of F_OFD_SETLK. If the path holds an earlier trace, the recorder reserves
// that and writes to a file without a name, which it renames into place at the first flush with
// events. A program holds an flock on its plain file or ring instead. Each kind of writer takes its
// own lock and then asks about the other's, so one of two rivals always sees the other.
#ifndef JUDDER_STORE_FILE_WRITE_LOCK_H
#define JUDDER_STORE_FILE_WRITE_LOCK_H

#include "base/error.h"

// The values are the bytes that are locked.
typedef enum {
    FILE_RESERVED, // it may still hold an earlier trace
    FILE_GROWING   // what it holds is this recording's
} write_lock;

// Returns false only if another has the lock. A file system without locks lets everyone have it.
bool write_lock_take(int file, write_lock which);
void write_lock_release(int file, write_lock which);
bool write_lock_is_held(int file, write_lock which);
// Whether a running program has the file as its ring or its plain file.
bool is_locked_by_program(int file);

// Opens a file to write to, and takes FILE_RESERVED if it is a regular one.
// Returns -1 if that fails, or if a recorder or a program is writing it.
int open_reserved(const char *path, bool may_create, jd_error *error);

#endif
