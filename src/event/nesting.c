#include "event/nesting.h"

#include "base/macros.h"
#include "event/word.h"

enum {
    BATCH = 256, // edges per callback
    // From this depth on, a site that is open so often in the inner half sets off an eviction. The
    // rest of the stack is for the sound zones in between, which an eviction would cut off too.
    CROWDED_DEPTH = 4000,
    CROWDING_REPEATS = 128
};

void jd_nesting_start(nesting *state, const nesting_hooks *hooks, void *context) {
    state->hooks = hooks;
    state->context = context;
    state->depth = 0;
    state->evicted_sites = 0;
    state->last = 0;
    state->next_caller = (zone_caller){0};
    state->next_start = 0;
    state->fiber_depth = state->doubted_depth = 0;
    state->callers = (known_callers){0};
}

int jd_nesting_find(const nesting *state, uint32_t site) {
    int depth = (int)state->depth - 1;
    while (depth >= 0 && state->open[depth].site != site) depth--;
    return depth;
}

static void deliver(nesting *state, edge_kind kind, uint32_t site, uint64_t ticks) {
    state->last = GREATER(state->last, (int64_t)ticks);
    state->hooks->edges(state->context, &(edge){state->last, site, kind}, 1);
}

static void blame(nesting *state, nesting_mistake mistake, uint32_t site, uint64_t count) {
    state->hooks->mistake(state->context, mistake, site, count);
}

static void cut_innermost(nesting *state, uint64_t ticks) {
    state->depth--;
    deliver(state, EDGE_CUT, state->open[state->depth].site, ticks);
}

void jd_nesting_finish(nesting *state, uint64_t ticks) {
    state->evicted_sites = 0;
    while (state->depth) {
        const nested_zone *zone = &state->open[state->depth - 1];
        if (zone->was_left) blame(state, MISTAKE_MISSING_END, zone->site, 1);
        cut_innermost(state, ticks);
    }
}

// ---- Evictions

static evicted_zones *find_evicted(nesting *state, uint32_t site) {
    for (uint32_t i = 0; i < state->evicted_sites; i++)
        if (state->evicted[i].site == site) return &state->evicted[i];
    return NULL;
}

static bool is_crowded_by(const nesting *state, uint32_t site) {
    uint32_t repeats = 0;
    for (uint32_t depth = EVICTION_DEPTH; depth < state->depth; depth++)
        if (state->open[depth].site == site) repeats++;
    return repeats >= CROWDING_REPEATS;
}

static void evict(nesting *state, uint64_t ticks) {
    while (state->depth > EVICTION_DEPTH) {
        uint32_t site = state->open[state->depth - 1].site;
        evicted_zones *known = find_evicted(state, site);
        if (known) known->count++;
        else if (state->evicted_sites < EVICTED_SITE_LIMIT)
            state->evicted[state->evicted_sites++] = (evicted_zones){site, 1};
        else blame(state, MISTAKE_MISSING_END, site, 1);
        cut_innermost(state, ticks);
    }
}

// Returns false if no zone of that site was evicted.
static bool end_evicted(nesting *state, uint32_t site) {
    evicted_zones *known = find_evicted(state, site);
    if (!known) return false;
    known->count--;
    if (!known->count) *known = state->evicted[--state->evicted_sites];
    blame(state, MISTAKE_TOO_DEEP, site, 1);
    return true;
}

static void give_up_evicted(nesting *state) {
    for (uint32_t i = 0; i < state->evicted_sites; i++)
        blame(state, MISTAKE_MISSING_END, state->evicted[i].site, state->evicted[i].count);
    state->evicted_sites = 0;
}

// ---- Begins and ends

static void cut_leaked_down_to(nesting *state, uint32_t depth, uint64_t ticks) {
    while (state->depth > depth) {
        blame(state, MISTAKE_MISSING_END, state->open[state->depth - 1].site, 1);
        cut_innermost(state, ticks);
    }
}

static zone_stack stack_of(nesting *state) {
    return (zone_stack){state->open, state->depth, state->hooks->site_flags, state->context};
}

static void begin_carefully(nesting *state, uint32_t site, uint64_t ticks) {
    if (state->depth == DEPTH_LIMIT ||
        (state->depth >= CROWDED_DEPTH && is_crowded_by(state, site)))
        evict(state, ticks);
    if (state->next_start) ticks = LESSER(ticks, state->next_start);
    state->next_start = 0;
    deliver(state, EDGE_BEGIN, site, ticks);
    state->open[state->depth++] = (nested_zone){state->last, site, false};
    if (!state->next_caller.stack) return;
    zone_stack open = stack_of(state);
    uint32_t twin = jd_place_begin(&state->callers, &open, state->next_caller);
    if (twin) state->doubted_depth = twin;
    state->next_caller = (zone_caller){0};
}

static void end_carefully(nesting *state, uint32_t site, uint64_t ticks) {
    int depth = jd_nesting_find(state, site);
    if (state->fiber_depth && depth + 1 < (int)state->fiber_depth) return;
    if (depth >= 0 && (uint32_t)depth < state->doubted_depth) {
        bool is_doubted = (uint32_t)depth + 1 == state->doubted_depth;
        if (is_doubted && state->open[depth].was_left) blame(state, MISTAKE_SURPLUS_END, site, 1);
        state->doubted_depth = 0;
    }
    // Evicted zones lay between the two halves of the stack.
    if (depth < EVICTION_DEPTH && end_evicted(state, site)) {
        cut_leaked_down_to(state, EVICTION_DEPTH, ticks);
        return;
    }
    if (depth < 0) {
        blame(state, MISTAKE_SURPLUS_END, site, 1);
        return;
    }
    if (depth < EVICTION_DEPTH) give_up_evicted(state);
    cut_leaked_down_to(state, (uint32_t)depth + 1, ticks);
    state->depth--;
    deliver(state, EDGE_END, site, ticks);
}

// ---- Records

// The program may yet end a zone that is not scoped, so that stays open, with those around it.
static void take_longjmp(nesting *state, int64_t since, uint64_t ticks) {
    zone_stack open = stack_of(state);
    while (state->depth && state->open[state->depth - 1].start > since) {
        uint32_t site = state->open[state->depth - 1].site;
        if (state->open[state->depth - 1].was_left) break;
        if (!jd_is_scoped(&open, site)) break;
        if (state->depth <= EVICTION_DEPTH) give_up_evicted(state);
        state->depth--;
        deliver(state, EDGE_END, site, ticks);
    }
    for (uint32_t depth = state->depth; depth && state->open[depth - 1].start > since; depth--)
        state->open[depth - 1].was_left = true;
}

static void take_mark(nesting *state, uint64_t ticks) {
    zone_stack open = stack_of(state);
    jd_place_mark(&state->callers, &open, state->next_caller, (int64_t)ticks);
}

static bool take_record(nesting *state, const uint64_t *word, uint64_t ticks) {
    unsigned type = jd_word_type(*word);
    uint32_t length = jd_word_length(*word);
    if (type == RECORD_JUMP) {
        give_up_evicted(state);
        cut_leaked_down_to(state, 0, ticks);
    }
    if (type == RECORD_LONGJMP && length >= 1) take_longjmp(state, (int64_t)word[1], ticks);
    if (type == RECORD_FRAME && state->next_caller.stack) take_mark(state, ticks);
    if (type == RECORD_CALLER && length >= 2) state->next_caller = (zone_caller){word[1], word[2]};
    else if (type != RECORD_PAUSE) state->next_caller = (zone_caller){0};
    if (type == RECORD_EARLIER && length >= 1) state->next_start = word[1];
    else if (type != RECORD_PAUSE) state->next_start = 0;
    return state->hooks->record(state->context, type, ticks, word + 1, length);
}

// ---- Reading

// The fast path: delivers the leading begins and matching ends. Returns how many there were.
static size_t read_plain_edges(nesting *state, const uint64_t *words, size_t count, uint64_t base) {
    edge batch[BATCH], *out = batch;
    uint32_t depth = state->depth;
    nested_zone *open = state->open;
    uint32_t least_depth = state->evicted_sites ? EVICTION_DEPTH : 0;
    least_depth = GREATER(least_depth, GREATER(state->fiber_depth, state->doubted_depth));
    const uint64_t *at = words, *end = words + LESSER(count, BATCH);
    // Going back in time, as when the counters of two cores differ a little, is left to the slow
    // path.
    uint64_t last = (uint64_t)state->last;
    if (state->next_caller.stack || state->next_start) return 0;
    if (base > INT64_MAX - UINT32_MAX || last > base + UINT32_MAX) return 0;
    uint32_t floor = last > base ? (uint32_t)(last - base) : 0;

    while (at < end && jd_word_ticks(*at) >= floor) {
        uint32_t tag = jd_word_tag(*at), site = jd_word_site(*at);
        bool is_begin = jd_word_kind(*at) == WORD_BEGIN && depth < CROWDED_DEPTH;
        // An end is of kind 0, so its tag is its site.
        if (is_begin) depth++;
        else if (depth > least_depth && open[depth - 1].site == tag) depth--;
        else break;
        floor = jd_word_ticks(*at++);
        *out++ = (edge){(int64_t)(base + floor), site, is_begin ? EDGE_BEGIN : EDGE_END};

        // A loop around a zone makes a series of ends and begins, which leaves the stack as it is.
        for (; is_begin && at + 1 < end; at += 2, out += 2) {
            uint32_t ended = jd_word_ticks(at[0]), begun = jd_word_ticks(at[1]);
            if (jd_word_tag(at[0]) != site || jd_word_tag(at[1]) != tag || ended < floor ||
                begun < ended)
                break;
            out[0] = (edge){(int64_t)(base + ended), site, EDGE_END};
            out[1] = (edge){(int64_t)(base + begun), site, EDGE_BEGIN};
            floor = begun;
        }
        if (is_begin) open[depth - 1] = (nested_zone){(int64_t)(base + floor), site, false};
    }
    if (out == batch) return 0;
    state->depth = depth;
    state->last = out[-1].time;
    state->hooks->edges(state->context, batch, (size_t)(out - batch));
    return (size_t)(out - batch);
}

size_t jd_nesting_read_to_switch(nesting *state, const uint64_t *words, size_t count, uint64_t base,
                                 bool *has_switched) {
    *has_switched = false;
    size_t at = 0;
    while (at < count && !*has_switched) {
        size_t plain = read_plain_edges(state, words + at, count - at, base);
        at += plain;
        if (plain) continue;

        uint64_t word = words[at++], ticks = base + jd_word_ticks(word);
        if (jd_word_kind(word) == WORD_RECORD) {
            uint32_t length = jd_word_length(word);
            if (length > count - at || !take_record(state, &words[at - 1], ticks))
                return NESTING_REFUSED;
            at += length;
            *has_switched = jd_is_fiber_switch(word);
        } else if (jd_word_kind(word) > WORD_RECORD || !jd_word_site(word)) {
            return NESTING_REFUSED;
        } else if (jd_word_kind(word) == WORD_BEGIN) {
            begin_carefully(state, jd_word_site(word), ticks);
        } else {
            state->next_caller = (zone_caller){0};
            state->next_start = 0;
            end_carefully(state, jd_word_site(word), ticks);
        }
    }
    return at;
}

static void cut_at_switch(nesting *state, const uint64_t *record, uint64_t base) {
    while (state->fiber_depth && state->depth >= state->fiber_depth)
        cut_innermost(state, base + jd_word_ticks(*record));
    state->fiber_depth = record[2] ? 1 + state->depth : 0;
}

bool jd_nesting_read(nesting *state, const uint64_t *words, size_t count, uint64_t base) {
    for (size_t at = 0; at < count;) {
        bool has_switched;
        size_t read = jd_nesting_read_to_switch(state, words + at, count - at, base, &has_switched);
        if (read == NESTING_REFUSED) return false;
        at += read;
        if (has_switched) cut_at_switch(state, words + at - FIBER_SWITCH_WORDS, base);
    }
    return true;
}
