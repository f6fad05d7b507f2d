// The tags of two builds: for each key, the last values that it has in the runs of each side.
#ifndef JUDDER_COMPARE_TAGS_H
#define JUDDER_COMPARE_TAGS_H

#include "compare/document.h"
#include "compare/portion.h"

typedef struct {
    ARRAY(uint32_t) values; // distinct strings, in the order in which they were met
    size_t runs;            // that have the key
    size_t last_run;        // the count of the side's runs when it was last met
} tag_values;

typedef struct {
    uint32_t key; // a string
    tag_values sides[SIDES];
} compared_tag;

// A zeroed one is empty.
typedef struct {
    catalog strings;
    jd_map places; // from a key to 1 + an index
    ARRAY(compared_tag) tags;
    size_t runs[SIDES];
} build_tags;

void add_run_tags(build_tags *all, side which, query *asking);
// Those that differ come first. In JSON they are a list under "tags", and for people a table with a
// blank line after it.
void print_tags(const document *to, const build_tags *all);
void build_tags_free(build_tags *all);

#endif
