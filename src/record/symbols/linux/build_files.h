// Chooses among files for the builds that are wanted. Only a build id makes a match.
#ifndef JUDDER_RECORD_SYMBOLS_LINUX_BUILD_FILES_H
#define JUDDER_RECORD_SYMBOLS_LINUX_BUILD_FILES_H

#include "base/error.h"
#include "base/memory.h"

typedef enum { HOLDS_NOTHING, HOLDS_EXPORTS, HOLDS_SYMBOLS, HOLDS_DWARF } name_content;

enum { BUILD_ID_TEXT_SIZE = 129 };

// Set the first four fields and zero the rest. It owns the later paths. Any path may be NULL.
typedef struct {
    const char *build_id, *name;
    const char *recorded_path;
    name_content enough; // so that no server need be asked

    char *names_path; // the file with the most names
    name_content content;
    // The build id of the file into which dwz has moved a part of that one, or empty.
    char shared_id[BUILD_ID_TEXT_SIZE];
    char *code_path;  // one with the code itself, which a debug file lacks
    char *other_path; // one that has the name, and is of another build
} wanted_build;

void consider_file(wanted_build *builds, size_t count, const char *path);
// Considers every file under it. Links to files are followed, and those to directories are not.
bool consider_directory(wanted_build *builds, size_t count, const char *path, jd_error *error);
// Returns -1 unless the path, which may be NULL, leads to a file of that build now.
int open_build(const char *path, const char *build_id);
void wanted_build_free(wanted_build *build);

#endif
