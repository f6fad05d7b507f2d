// Finds the source files that a trace names, and reads them as clean lines of UTF-8. A trace may
// name any path, so nothing is read that does not lie under the one directory that the user chose.
#ifndef JUDDER_FEATURES_SAMPLING_SOURCE_FILE_H
#define JUDDER_FEATURES_SAMPLING_SOURCE_FILE_H

#include "base/bytes.h"
#include "base/error.h"

#define SOURCE_FLAG_HELP "read source files only from under this (default: the current directory)"

enum {
    SOURCE_FILE_LIMIT = 32 << 20, // bytes
    SOURCE_LINE_LIMIT = 1000      // characters that are kept of a line
};

// For the whole process, before any thread reads a file. NULL is the current directory.
bool choose_source_directory(const char *path, jd_error *error);

typedef struct {
    char *path;    // under the directory; NULL if no file was found
    char *problem; // a sentence on why there are no lines, or NULL
    int64_t modified;
    jd_buffer text;         // each line, with a zero byte after it
    ARRAY(uint32_t) starts; // of the lines
} source_file;

// Takes the file at the longest tail of `named` that exists, of at least so many names.
source_file source_file_read(const char *named, size_t least_names);
// Lines count from 1. NULL if the file has no such line.
const char *source_line(const source_file *file, uint32_t line);
void source_file_free(source_file *file);

// Whether the shorter of two paths is a tail of the other, as "../src/a.c" is of "/game/src/a.c".
bool paths_agree(const char *first, const char *second);

#endif
