// What a query's conditions say about the rows that it wants from one table.
//
// A filter may allow too much but never too little: SQLite tests every condition again on each row
// that it is given. So its rules for types and collations need no second implementation here.
#ifndef JUDDER_SQL_FILTER_H
#define JUDDER_SQL_FILTER_H

#include "analysis/range.h"

// What a column means to the index.
typedef enum {
    KEY_NONE,
    // Of integer columns.
    KEY_TRACK,
    KEY_START, // also the time of a sample or a note
    KEY_END,
    KEY_DURATION,
    KEY_NUMBER,
    // Of text columns.
    KEY_NAME, // of a zone's site, as is the next
    KEY_SYSTEM,
    KEY_TRACK_NAME,
    KEY_TRACK_SYSTEM,
    KEYS,
    FIRST_TEXT_KEY = KEY_NAME
} sql_key;

typedef enum { MATCH_EQUAL, MATCH_LIKE, MATCH_GLOB } text_match;

// Text passes if it matches any of the choices.
typedef struct {
    sql_key key;
    text_match match;
    ARRAY(char *) choices;
} text_condition;

typedef struct {
    time_range ranges[FIRST_TEXT_KEY]; // by key, within [0, TIME_LIMIT]
    bool lists_tracks;
    track_list tracks; // if it lists them: in order, each once
    ARRAY(text_condition) texts;
    bool is_empty; // no row can pass
} sql_filter;

// Makes a zeroed or used filter allow everything.
void filter_reset(sql_filter *filter);
void filter_free(sql_filter *filter);

// Whether it has a condition on a text key.
bool filter_tests(const sql_filter *filter, sql_key key);
bool filter_allows_text(const sql_filter *filter, sql_key key, const char *text);
// By id alone.
bool filter_allows_track(const sql_filter *filter, uint32_t track);

#endif
