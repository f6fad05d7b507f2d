// Files, by descriptor. Child processes inherit none. Paths are UTF-8.
#ifndef JUDDER_OS_FILES_H
#define JUDDER_OS_FILES_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "base/error.h"

enum { STANDARD_INPUT, STANDARD_OUTPUT };
enum { PATH_SIZE = 4096 };

// ---- Opening and closing. Those that give a descriptor return -1 and set errno if they fail.

typedef enum {
    OPEN_TO_READ,
    OPEN_TO_READ_AT_ONCE, // does not wait for a named pipe to get a writer
    OPEN_TO_WRITE         // one that exists
} open_mode;

int file_open(const char *path, open_mode mode);
// For reading. Returns NULL and sets errno if it fails.
FILE *file_open_stream(const char *path);
// Opens a regular file to read, if it lies under the directory once all links are followed. Any
// other is not even opened, and sets errno to EXDEV or ESPIPE. `directory` is from path_resolve().
int file_open_under(const char *directory, const char *relative_path);
// Opens the file of a descriptor once more, if it is a regular one.
int file_reopen_to_read(int file);
// Makes one that has no name and lies in memory.
int memory_file(void);
int file_duplicate(int file);
// Makes the descriptor `file` stand for the file of `target`.
void file_redirect(int file, int target);
// Returns 0 or an errno. It does nothing for -1.
int file_close(int file);

// Opens a file in TMPDIR that has no name, and so is gone however the process ends.
int temporary_file(void);
// Explains that one could not be made or written to while working on `subject`. Returns false.
bool temporary_failure(jd_error *error, const char *subject, int code);

// ---- Reading

// Reads from the file's position. Returns the size, which is 0 at the end, or -1 and sets errno.
ptrdiff_t read_some(int file, void *into, size_t size);
// Returns how many bytes it read. If they are too few, errno says why, or is 0 at the end.
size_t read_at(int file, void *into, size_t size, uint64_t offset);
bool file_is_at_start(int file);

// ---- Writing. These return 0 or an errno.

int write_all(int file, const void *data, size_t size);
int write_at(int file, const void *data, size_t size, uint64_t offset);
int file_make_empty(int file);
// Gives the disk the room of the first bytes back. They then read as zeros.
int file_discard_start(int file, uint64_t size);
// Returns once the contents are on the disk.
int file_sync(int file);
// Makes or replaces a private file, and the directories above it. A reader finds the old contents
// or the new. A symbolic link stays one.
int file_save(const char *path, const void *data, size_t size);

// ---- Asking

typedef struct {
    bool exists; // if not, the rest is zero and errno says why
    bool is_regular, is_directory;
    bool is_terminal; // known only of an open file
    uint64_t size;
    int64_t modified;       // as calendar_now() counts
    uint64_t device, inode; // together they tell it from every other file
} file_facts;

// In nanoseconds since 1970, in UTC.
int64_t calendar_now(void);
file_facts facts_of_file(int file);
// It follows symbolic links.
file_facts facts_of_path(const char *path);
// These set errno if they return false.
bool path_is_readable(const char *path);
bool directory_is_readable(const char *path);
// The absolute path past all symbolic links, for the caller to free. Returns NULL and sets errno if
// there is no such file.
char *path_resolve(const char *path);
// Where the user's settings of that name belong. Returns false if there is no such place.
bool find_settings_path(const char *name, char path[PATH_SIZE]);

#endif
