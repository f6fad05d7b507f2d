// Finds the very file that a process has mapped. Its path alone will not do: the process may have
// another root, and the file may have been replaced since.
#ifndef JUDDER_RECORD_STACKS_LINUX_MAPPED_FILE_H
#define JUDDER_RECORD_STACKS_LINUX_MAPPED_FILE_H

#include <stdbool.h>
#include <stdint.h>

// The part of a file, from `offset` on, that is mapped as code from `start` up to `end`.
typedef struct {
    uint64_t start, end, offset;
} code_range;

enum { BUILD_ID_LIMIT = 20 };

// The kernel gives the build id where it can read one, and otherwise the rest.
typedef struct {
    uint8_t build_id[BUILD_ID_LIMIT];
    uint32_t build_id_size;
    uint64_t device, inode;
    uint64_t generation; // tells apart the files that have had one inode; 0 if it is not known
} file_identity;

typedef struct {
    uint32_t pid;
    code_range range;
    const char *path; // or a name such as "[vdso]", or empty
    file_identity identity;
    int64_t time; // when it was mapped at the latest, by jd_monotonic_ns(); 0 if it is not known
} mapped_file;

// Tells apart what one file has held, since it can be written over in place, as `cp` does.
typedef struct {
    int64_t size;
    int64_t modified, changed; // by the calendar, in ns; a program can set only the first
} file_version;

// False for code that a program has generated, and for the kernel's own.
bool is_in_file(const mapped_file *mapped);
// Returns a descriptor, or -1 if the file cannot be reached any more.
int open_mapped_file(const mapped_file *mapped);
// The same for a file in memory that holds what the process has mapped of an ELF file. That has
// the tables for unwinding and the exported names, but no debug information.
int copy_mapped_file(const mapped_file *mapped);
file_version version_of(int file);
// Whether a file has been written to since it had that version. One with a build id has not, as
// long as it has that id and its size.
bool is_written_over(int file, const file_identity *identity, const file_version *had);
// Whether that version came after the mapping, and so cannot be what was mapped.
bool is_newer_than_mapping(const file_version *version, const mapped_file *mapped);

#endif
