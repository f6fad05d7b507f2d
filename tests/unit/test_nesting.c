// Whatever a program begins and ends, the edges that come out are properly nested.
#include "base/memory.h"
#include "event/nesting.h"
#include "event/word.h"
#include "support/property.h"

typedef ARRAY(uint64_t) word_array;
typedef ARRAY(edge) edge_array;

typedef struct {
    nesting state;
    edge_array edges;
    size_t mistakes[MISTAKE_TOO_DEEP + 1];
    size_t edges_at_record;
} listener;

static void on_edges(void *context, edge *edges, size_t count) {
    for (size_t i = 0; i < count; i++) ARRAY_PUSH(((listener *)context)->edges, edges[i]);
}

static bool on_record(void *context, unsigned type, uint64_t ticks, const uint64_t *payload,
                      uint32_t length) {
    (void)ticks, (void)payload, (void)length;
    listener *heard = context;
    heard->edges_at_record = heard->edges.count;
    return type == RECORD_PAUSE || type == RECORD_LONGJMP;
}

static void on_mistake(void *context, nesting_mistake mistake, uint32_t site, uint64_t count) {
    (void)site;
    ((listener *)context)->mistakes[mistake] += count;
}

enum { MANUAL = 1000 }; // a site

static uint32_t flags_of(void *context, uint32_t site) {
    (void)context;
    return site == MANUAL ? JUDDER_SITE_MANUAL_ : 0;
}

static listener *start_listening(void) {
    static const nesting_hooks hooks = {on_edges, on_record, on_mistake, flags_of};
    listener *heard = jd_alloc(1, sizeof *heard);
    jd_nesting_start(&heard->state, &hooks, heard);
    return heard;
}

static void stop_listening(listener *heard) {
    ARRAY_FREE(heard->edges);
    free(heard);
}

static uint64_t zone_word(unsigned kind, uint32_t site, uint32_t ticks) {
    return (uint64_t)kind << 62 | (uint64_t)site << 32 | ticks;
}

static uint64_t record_word(record_type type, uint32_t length) {
    return (uint64_t)jd_record_tag(type, length) << 32;
}

static void assert_edges(const listener *heard, const edge *expected, size_t count) {
    assert_int_equal(heard->edges.count, count);
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(heard->edges.items[i].kind, expected[i].kind);
        assert_int_equal(heard->edges.items[i].site, expected[i].site);
        assert_int_equal(heard->edges.items[i].time, expected[i].time);
    }
}

// A program with mistakes in it, and what should be made of its words.
typedef struct {
    word_array words;
    edge_array edges;
    ARRAY(uint32_t) open;
    size_t missing, surplus;
    uint32_t ticks;
    int64_t base, latest;
} script;

static void expect(script *play, edge_kind kind, uint32_t site) {
    play->latest = GREATER(play->latest, play->base + play->ticks);
    ARRAY_PUSH(play->edges, (edge){play->latest, site, kind});
}

static void add_word(script *play, dice *luck, unsigned kind, uint32_t site) {
    play->ticks = play->ticks + roll(luck, 50) - (one_in(luck, 20) ? 60 : 0);
    ARRAY_PUSH(play->words, zone_word(kind, site, play->ticks));
    if (kind == WORD_BEGIN) {
        ARRAY_PUSH(play->open, site);
        expect(play, EDGE_BEGIN, site);
        return;
    }
    size_t depth = play->open.count;
    while (depth && play->open.items[depth - 1] != site) depth--;
    play->surplus += !depth;
    if (!depth) return;
    for (; play->open.count > depth; play->missing++)
        expect(play, EDGE_CUT, play->open.items[--play->open.count]);
    expect(play, EDGE_END, play->open.items[--play->open.count]);
}

static void missing_and_surplus_ends_are_mended(dice *luck) {
    script play = {.ticks = 1000000, .base = (int64_t)roll(luck, 3) << 32};
    for (int step = 0; step < 1000; step++) {
        uint32_t site = 1 + roll(luck, 6), way = roll(luck, 20);
        if (way < 9) add_word(&play, luck, WORD_BEGIN, site);
        else if (way < 17 && play.open.count)
            add_word(&play, luck, WORD_END, ARRAY_LAST(play.open));
        else if (way < 19) add_word(&play, luck, WORD_END, site);
        else
            for (int64_t left = 2 * roll_magnitude(luck, 8); left > 0; left--)
                add_word(&play, luck, left % 2 ? WORD_END : WORD_BEGIN, site);
    }
    while (play.open.count) expect(&play, EDGE_CUT, play.open.items[--play.open.count]);

    listener *heard = start_listening();
    for (size_t at = 0, count; at < play.words.count; at += count) {
        count = 1 + (size_t)roll_magnitude(luck, 10);
        count = LESSER(count, play.words.count - at);
        assert_true(
            jd_nesting_read(&heard->state, play.words.items + at, count, (uint64_t)play.base));
    }
    jd_nesting_finish(&heard->state, (uint64_t)play.base + play.ticks);
    assert_edges(heard, play.edges.items, play.edges.count);
    assert_int_equal(heard->mistakes[MISTAKE_MISSING_END], play.missing);
    assert_int_equal(heard->mistakes[MISTAKE_SURPLUS_END], play.surplus);
    stop_listening(heard);
    ARRAY_FREE(play.words);
    ARRAY_FREE(play.edges);
    ARRAY_FREE(play.open);
}

static void repeat(listener *heard, unsigned kind, uint32_t site, size_t times) {
    for (uint64_t word = zone_word(kind, site, 0); times > 0; times--)
        assert_true(jd_nesting_read(&heard->state, &word, 1, 0));
}

static size_t count_edges(const listener *heard, edge_kind kind, uint32_t site) {
    size_t count = 0;
    for (size_t i = 0; i < heard->edges.count; i++)
        count += heard->edges.items[i].kind == kind && heard->edges.items[i].site == site;
    return count;
}

static void a_recursion_of_any_depth_keeps_its_outer_calls(dice *luck) {
    uint32_t sites = 1 + roll(luck, 5),
             levels = DEPTH_LIMIT + 1 + roll(luck, (size_t)3 * DEPTH_LIMIT);
    listener *heard = start_listening();
    for (uint32_t level = 0; level < levels; level++)
        repeat(heard, WORD_BEGIN, 1 + level % sites, 1);
    for (uint32_t level = levels; level-- > 0;) {
        assert_true(level >= EVICTION_DEPTH || heard->state.depth == level + 1);
        repeat(heard, WORD_END, 1 + level % sites, 1);
    }
    size_t cuts = 0;
    for (uint32_t site = 1; site <= sites; site++) cuts += count_edges(heard, EDGE_CUT, site);
    assert_int_equal(heard->edges.count, 2 * levels);
    assert_true(cuts > 0);
    assert_int_equal(heard->mistakes[MISTAKE_TOO_DEEP], cuts);
    assert_int_equal(heard->mistakes[MISTAKE_MISSING_END] + heard->mistakes[MISTAKE_SURPLUS_END],
                     0);
    stop_listening(heard);
}

static void leaked_zones_cost_no_sound_one(dice *luck) {
    enum { OUTER = 100, SOUND, INNER };
    uint32_t sites = 1 + roll(luck, 8), leaks = roll(luck, (size_t)4 * DEPTH_LIMIT);
    listener *heard = start_listening();
    repeat(heard, WORD_BEGIN, OUTER, 1);
    for (uint32_t i = 0; i < leaks; i++) {
        repeat(heard, WORD_BEGIN, 1 + roll(luck, sites), 1);
        repeat(heard, WORD_BEGIN, SOUND, 1);
        repeat(heard, WORD_BEGIN, INNER, 3);
        repeat(heard, WORD_END, INNER, 3);
        repeat(heard, WORD_END, SOUND, 1);
    }
    repeat(heard, WORD_END, OUTER, 1);
    assert_int_equal(count_edges(heard, EDGE_END, SOUND), leaks);
    assert_int_equal(count_edges(heard, EDGE_END, INNER), 3 * leaks);
    assert_int_equal(count_edges(heard, EDGE_END, OUTER), 1);
    assert_int_equal(heard->mistakes[MISTAKE_MISSING_END], leaks);
    assert_int_equal(heard->mistakes[MISTAKE_TOO_DEEP] + heard->mistakes[MISTAKE_SURPLUS_END], 0);
    stop_listening(heard);
}

TEST(a_record_comes_between_its_edges_and_its_payload_is_no_event) {
    listener *heard = start_listening();
    uint64_t words[] = {zone_word(WORD_BEGIN, 1, 5), record_word(RECORD_PAUSE, 2),
                        zone_word(WORD_END, 1, 6), 0, zone_word(WORD_END, 1, 7)};
    assert_true(jd_nesting_read(&heard->state, words, COUNT_OF(words), 0));
    assert_edges(heard, (edge[]){{5, 1, EDGE_BEGIN}, {7, 1, EDGE_END}}, 2);
    assert_int_equal(heard->edges_at_record, 1);
    stop_listening(heard);
}

TEST(a_longjmp_ends_the_scoped_zones_that_began_after_its_setjmp) {
    listener *heard = start_listening();
    uint64_t words[] = {zone_word(WORD_BEGIN, 1, 5), zone_word(WORD_BEGIN, MANUAL, 6),
                        zone_word(WORD_BEGIN, 1, 7), record_word(RECORD_LONGJMP, 1) | 8, 5};
    assert_true(jd_nesting_read(&heard->state, words, COUNT_OF(words), 0));
    jd_nesting_finish(&heard->state, 9);
    edge expected[] = {{5, 1, EDGE_BEGIN}, {6, MANUAL, EDGE_BEGIN}, {7, 1, EDGE_BEGIN},
                       {8, 1, EDGE_END},   {9, MANUAL, EDGE_CUT},   {9, 1, EDGE_CUT}};
    assert_edges(heard, expected, COUNT_OF(expected));
    assert_int_equal(heard->mistakes[MISTAKE_MISSING_END], 1);
    stop_listening(heard);
}

TEST(words_that_no_client_writes_are_refused) {
    const uint64_t words[] = {0, zone_word(3, 1, 0), record_word(RECORD_PAUSE, 1),
                              record_word(RECORD_LOG, 0)};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        listener *heard = start_listening();
        assert_false(jd_nesting_read(&heard->state, &words[i], 1, 0));
        assert_int_equal(heard->edges.count, 0);
        stop_listening(heard);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROPERTY(missing_and_surplus_ends_are_mended, 100),
        PROPERTY(a_recursion_of_any_depth_keeps_its_outer_calls, 10),
        PROPERTY(leaked_zones_cost_no_sound_one, 10),
        cmocka_unit_test(a_record_comes_between_its_edges_and_its_payload_is_no_event),
        cmocka_unit_test(a_longjmp_ends_the_scoped_zones_that_began_after_its_setjmp),
        cmocka_unit_test(words_that_no_client_writes_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
