// A zone that is renamed to "Frame 1", "Frame 2" and so on would be a new one each time, for
// reports and for `explain`, and would fill the dictionary. So once a call site has had many names
// that differ only in their numbers, further ones are "Frame #". Only api.c includes this.
#ifndef JUDDER_CLIENT_NUMBERED_NAMES_H
#define JUDDER_CLIENT_NUMBERED_NAMES_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/hash.h"

enum { NUMBERED_NAME_LIMIT = 16, NAME_PATTERN_SIZE = 128, NAME_PATTERNS = 4096 };

// Ids rise, so a name is new if its id is above all that its pattern has had.
typedef struct {
    _Atomic uint32_t newest, count;
} name_pattern;

// Writes the name with a '#' for each number. Returns NULL if it has none, or is too long for that.
static name_pattern *find_name_pattern(uint32_t site, const char *name,
                                       char text[NAME_PATTERN_SIZE]) {
    static name_pattern patterns[NAME_PATTERNS];
    size_t length = 0;
    bool has_number = false, is_in_number = false;
    for (; *name && length + 1 < NAME_PATTERN_SIZE; name++) {
        bool is_digit = *name >= '0' && *name <= '9';
        if (!is_digit) text[length++] = *name;
        else if (!is_in_number) text[length++] = '#';
        has_number |= is_digit;
        is_in_number = is_digit;
    }
    text[length] = 0;
    if (!has_number || *name) return NULL;
    return &patterns[jd_hash_word(jd_hash_bytes(text, length) + site) % NAME_PATTERNS];
}

static void count_numbered_name(name_pattern *pattern, uint32_t id) {
    if (id <= pattern->newest) return;
    pattern->newest = id;
    pattern->count++;
}

#endif
