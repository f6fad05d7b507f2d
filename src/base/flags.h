// Command-line flags as rows of a table, which drives both parsing and help.
#ifndef JUDDER_BASE_FLAGS_H
#define JUDDER_BASE_FLAGS_H

#include <stdint.h>

#include "base/error.h"
#include "base/printer.h"

// Each line gives the type of the field that the flag sets.
typedef enum {
    FLAG_SWITCH,   // bool; takes no value
    FLAG_TEXT,     // const char *
    FLAG_TEXTS,    // text_list; the flag may be repeated
    FLAG_WORDS,    // text_list; the same, and it takes every word up to the next flag
    FLAG_CHOICE,   // int: the place of the value in `value_name`, which reads "this|that"
    FLAG_COUNT,    // optional_number
    FLAG_DURATION, // optional_number, in nanoseconds
    FLAG_SIZE,     // optional_number, in bytes
} flag_type;

enum { TEXT_LIST_LIMIT = 64 };

typedef struct {
    const char *items[TEXT_LIST_LIMIT];
    size_t count;
} text_list;

typedef struct {
    bool given;
    int64_t value;
} optional_number;

// A table of these ends with a zeroed row.
typedef struct {
    const char *name; // "--output"
    flag_type type;
    size_t field; // its offset in the options
    const char *value_name, *help;
    const char *alias;   // "-o", or NULL
    int64_t least, most; // of a count; a `most` of 0 is no limit
    bool is_required;    // of a route's parameter
} flag;

// A list of these ends with a zeroed one.
typedef struct {
    const flag *flags;
    void *options;
} flag_group;

// Takes the flags out of `words`, as "--name value" or "--name=value", and leaves the other words
// at its front, in order. Everything after "--" is such a word, and with `first_word_ends_flags`
// so is everything after the first. Returns their count, or -1.
int jd_parse_flags(const flag_group *groups, char **words, int count, bool first_word_ends_flags,
                   jd_error *error);
// Gives one flag a value, which has to last.
bool jd_set_flag(const flag *row, void *options, const char *value, jd_error *error);
void jd_print_flags(jd_printer *out, const flag *flags);
// Ends the line with a text of the program's own, in as many lines as that takes, each starting in
// the present column.
void jd_print_wrapped(jd_printer *out, const char *text);

enum { SUGGESTED_WORD_LIMIT = 32 };

// The word that was most likely meant by one that is not known. Set `typed` and zero the rest.
typedef struct {
    const char *typed;
    size_t rank;
    char hint[SUGGESTED_WORD_LIMIT + sizeof "; did you mean ?"]; // to end a message with, or ""
} suggestion;

void jd_consider(suggestion *best, const char *candidate, size_t length);

#endif
