#include "event/nesting.h"

#include "base/macros.h"
#include "event/word.h"

enum {
    BATCH = 256, // edges per callback
    // A loop that never ends its zone looks like recursion, and would use up the depth limit and
    // with it the rest of the thread's recording. From this depth on, a JUDDER_BEGIN that is open
    // LEAK_REPEATS times already is taken for such a leak.
    LEAK_DEPTH = DEPTH_LIMIT / 2,
    LEAK_REPEATS = 128
};

void jd_nesting_start(nesting *state, const nesting_hooks *hooks, void *context) {
    state->hooks = hooks;
    state->context = context;
    state->depth = 0;
    state->too_deep = 0;
    state->last = 0;
}

int jd_nesting_find(const nesting *state, uint32_t site) {
    int depth = (int)state->depth - 1;
    while (depth >= 0 && state->sites[depth] != site) depth--;
    return depth;
}

static void deliver(nesting *state, edge_kind kind, uint32_t site, uint64_t ticks) {
    state->last = GREATER(state->last, (int64_t)ticks);
    state->hooks->edges(state->context, &(edge){state->last, site, kind}, 1);
}

static void cut_down_to(nesting *state, uint32_t depth, uint64_t ticks, bool by_mistake) {
    while (state->depth > depth) {
        uint32_t site = state->sites[--state->depth];
        if (by_mistake) state->hooks->mistake(state->context, MISTAKE_MISSING_END, site);
        deliver(state, EDGE_CUT, site, ticks);
    }
}

void jd_nesting_finish(nesting *state, uint64_t ticks) {
    state->too_deep = 0;
    cut_down_to(state, 0, ticks, false);
}

static void close_leak(nesting *state, uint32_t site, uint64_t ticks) {
    uint32_t repeats = 0, outermost = 0;
    for (uint32_t depth = state->depth; depth-- > 0;)
        if (state->sites[depth] == site) repeats++, outermost = depth;
    if (repeats >= LEAK_REPEATS) cut_down_to(state, outermost, ticks, true);
}

static void begin_carefully(nesting *state, uint32_t site, uint64_t ticks) {
    if (!state->too_deep && state->depth >= LEAK_DEPTH &&
        state->hooks->is_manual(state->context, site))
        close_leak(state, site, ticks);
    if (state->depth == DEPTH_LIMIT) {
        state->too_deep++;
        state->hooks->mistake(state->context, MISTAKE_TOO_DEEP, site);
        return;
    }
    state->sites[state->depth++] = site;
    deliver(state, EDGE_BEGIN, site, ticks);
}

static void end_carefully(nesting *state, uint32_t site, uint64_t ticks) {
    if (state->too_deep) {
        state->too_deep--;
        return;
    }
    int depth = jd_nesting_find(state, site);
    if (depth < 0) {
        state->hooks->mistake(state->context, MISTAKE_SURPLUS_END, site);
        return;
    }
    cut_down_to(state, (uint32_t)depth + 1, ticks, true);
    state->depth--;
    deliver(state, EDGE_END, site, ticks);
}

// The fast path: delivers the leading begins and matching ends. Returns how many there were.
static size_t read_plain_edges(nesting *state, const uint64_t *words, size_t count, uint64_t base) {
    edge batch[BATCH], *out = batch;
    uint32_t depth = state->depth, *sites = state->sites;
    const uint64_t *at = words, *end = words + (state->too_deep ? 0 : LESSER(count, BATCH));
    // Going back in time, as when the counters of two cores differ a little, is left to the slow
    // path.
    uint64_t last = (uint64_t)state->last;
    if (base > INT64_MAX - UINT32_MAX || last > base + UINT32_MAX) return 0;
    uint32_t floor = last > base ? (uint32_t)(last - base) : 0;

    while (at < end && jd_word_ticks(*at) >= floor) {
        uint32_t tag = jd_word_tag(*at), site = jd_word_site(*at);
        bool is_begin = jd_word_kind(*at) == WORD_BEGIN && depth < LEAK_DEPTH;
        // An end is of kind 0, so its tag is its site.
        if (is_begin) sites[depth++] = site;
        else if (depth > 0 && sites[depth - 1] == tag) depth--;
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
    }
    if (out == batch) return 0;
    state->depth = depth;
    state->last = out[-1].time;
    state->hooks->edges(state->context, batch, (size_t)(out - batch));
    return (size_t)(out - batch);
}

bool jd_nesting_read(nesting *state, const uint64_t *words, size_t count, uint64_t base) {
    for (size_t at = 0; at < count;) {
        size_t plain = read_plain_edges(state, words + at, count - at, base);
        at += plain;
        if (plain) continue;

        uint64_t word = words[at++], ticks = base + jd_word_ticks(word);
        if (jd_word_kind(word) == WORD_RECORD) {
            uint32_t length = jd_word_length(word);
            const uint64_t *payload = words + at;
            if (length > count - at ||
                !state->hooks->record(state->context, jd_word_type(word), ticks, payload, length))
                return false;
            at += length;
        } else if (jd_word_kind(word) > WORD_RECORD || !jd_word_site(word)) {
            return false;
        } else if (jd_word_kind(word) == WORD_BEGIN) {
            begin_carefully(state, jd_word_site(word), ticks);
        } else {
            end_carefully(state, jd_word_site(word), ticks);
        }
    }
    return true;
}
