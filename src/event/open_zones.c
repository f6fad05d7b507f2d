#include "event/open_zones.h"

// As in nesting.c, an end also ends what is open inside its zone, and a surplus one is ignored.
static void end_zone(open_zones *open, uint32_t site) {
    if (open->deeper) {
        open->deeper--;
        return;
    }
    uint32_t depth = open->count;
    while (depth && open->zones[depth - 1].site != site) depth--;
    if (depth) open->count = depth - 1;
}

static bool is_leaf(const uint64_t *at) {
    return jd_word_tag(at[0]) - jd_word_tag(at[1]) == JUDDER_TAG_BEGIN_ &&
           jd_word_kind(at[0]) == WORD_BEGIN;
}

void jd_follow_zones(open_zones *open, const uint64_t *words, size_t count, uint64_t base) {
    for (size_t at = 0;; at++) {
        while (at + 1 < count && is_leaf(&words[at])) at += 2;
        if (at >= count) return;
        uint64_t word = words[at];
        if (jd_word_kind(word) == WORD_END) end_zone(open, jd_word_site(word));
        else if (jd_word_kind(word) != WORD_BEGIN) at += jd_word_length(word);
        else if (open->count == OPEN_ZONE_LIMIT) open->deeper++;
        else
            open->zones[open->count++] =
                (begun_zone){base + jd_word_ticks(word), jd_word_site(word)};
    }
}
