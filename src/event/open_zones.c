#include "event/open_zones.h"

#include <string.h>

#include "base/assert.h"
#include "base/compiler.h"
#include "event/fiber_switch.h"

#define STRIDE ((size_t)4) // leaves that are passed over with one branch

static void begin_deeper(open_zones *open, uint32_t site) {
    if (!open->deeper) memset(open->deeper_sites, 0, sizeof open->deeper_sites);
    open->deeper_sites[site / 64 % 4] |= UINT64_C(1) << site % 64;
    open->deeper++;
}

static bool may_be_deeper(const open_zones *open, uint32_t site) {
    return open->deeper && (open->deeper_sites[site / 64 % 4] >> site % 64 & 1);
}

static bool is_fiber_entry(const open_zones *open, uint32_t depth) {
    return open->zones[depth].site & FIBER_ENTRY;
}

static void switch_fiber(open_zones *open, uint32_t name, uint64_t id) {
    for (uint32_t depth = 0; depth < open->count; depth++) {
        if (!is_fiber_entry(open, depth)) continue;
        open->count = depth;
        open->deeper = 0;
    }
    if (id && open->count < OPEN_ZONE_LIMIT)
        open->zones[open->count++] = (begun_zone){id, FIBER_ENTRY | name};
}

// As in nesting.c, an end also ends what is open inside its zone, and a surplus one is ignored.
static void end_zone(open_zones *open, uint32_t site) {
    if (may_be_deeper(open, site)) {
        open->deeper--;
        return;
    }
    uint32_t depth = open->count;
    while (depth && open->zones[depth - 1].site != site && !is_fiber_entry(open, depth - 1))
        depth--;
    if (!depth || is_fiber_entry(open, depth - 1)) return;
    open->count = depth - 1;
    open->deeper = 0;
}

// It is not known here which zones are scoped, so a longjmp is taken to end all that it leaves.
static void follow_record(open_zones *open, const uint64_t *word, size_t words_left) {
    if (jd_is_fiber_switch(*word) && words_left >= FIBER_SWITCH_WORDS)
        switch_fiber(open, (uint32_t)word[1], word[2]);
    if (jd_word_type(*word) == RECORD_JUMP) open->count = open->deeper = 0;
    if (jd_word_type(*word) != RECORD_LONGJMP || !jd_word_length(*word) || words_left < 2) return;
    while (open->count && open->zones[open->count - 1].ticks > word[1] &&
           !is_fiber_entry(open, open->count - 1)) {
        open->count--;
        open->deeper = 0;
    }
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
        if (jd_word_kind(word) == WORD_END) {
            end_zone(open, jd_word_site(word));
        } else if (jd_word_kind(word) != WORD_BEGIN) {
            follow_record(open, &words[at], count - at);
            at += jd_word_length(word);
        } else if (open->count == OPEN_ZONE_LIMIT) {
            begin_deeper(open, jd_word_site(word));
        } else {
            open->zones[open->count++] =
                (begun_zone){base + jd_word_ticks(word), jd_word_site(word)};
        }
    }
}

void jd_restore_zones(open_zones *open, const begun_zone *zones, uint32_t count, uint32_t deeper) {
    JD_ASSERT(count <= OPEN_ZONE_LIMIT);
    open->count = count;
    open->deeper = deeper;
    memset(open->deeper_sites, 0xff, sizeof open->deeper_sites);
    memcpy(open->zones, zones, count * sizeof *zones);
}
