// What a query's conditions say about the rows that it wants from one table.
//
// A filter may allow too much but never too little: SQLite tests every condition again on each row
// that it is given. So its rules for types and collations need no second implementation here.
#ifndef JUDDER_TABLE_FILTER_H
#define JUDDER_TABLE_FILTER_H

#include "analysis/range.h"
#include "table/column.h"

typedef enum { MATCH_EQUAL, MATCH_LIKE, MATCH_GLOB } text_match;

// Text passes if it matches any of the choices.
typedef struct {
    index_key key;
    text_match match;
    ARRAY(char *) choices;
} text_condition;

typedef struct {
    time_range ranges[FIRST_TEXT_KEY]; // by key, within [0, TIME_LIMIT]
    bool lists_tracks;
    track_list tracks; // if it lists them: in order, each once
    ARRAY(text_condition) texts;
    bool is_empty; // no row can pass
} row_filter;

// Makes a zeroed or used filter allow everything.
void filter_reset(row_filter *filter);
void filter_free(row_filter *filter);

// Whether it has a condition on a text key.
bool filter_tests(const row_filter *filter, index_key key);
bool filter_allows_text(const row_filter *filter, index_key key, const char *text);
// By id alone.
bool filter_allows_track(const row_filter *filter, uint32_t track);

#endif
