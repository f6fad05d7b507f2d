#include "event/open_zones.h"

#include "base/compiler.h"

#define STRIDE ((size_t)4) // leaves that are passed over with one branch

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

// Whether so many begins, each with its end right behind it, start at a word.
static inline bool are_leaves(const uint64_t *at, size_t count) {
    uint64_t differences = 0, ends = 0;
    UNROLLED for (size_t i = 0; i < 2 * count; i += 2) {
        differences |= at[i] ^ at[i + 1] ^ (uint64_t)JUDDER_TAG_BEGIN_ << 32;
        ends |= at[i + 1];
    }
    return !(jd_word_tag(differences) | jd_word_kind(ends));
}

void jd_follow_zones(open_zones *open, const uint64_t *words, size_t count, uint64_t base) {
    for (size_t at = 0;; at++) {
        while (at + 2 * STRIDE <= count && are_leaves(&words[at], STRIDE)) at += 2 * STRIDE;
        while (at + 2 <= count && are_leaves(&words[at], 1)) at += 2;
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
