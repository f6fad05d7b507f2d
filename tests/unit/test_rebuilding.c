// An index that is damaged, missing or of another version is rebuilt to the same answers, and
// files from other versions are read as far as they can be.
#include <pthread.h>

#include "store/file/checkpoint.h"
#include "support/chunks.h"
#include "support/digest.h"

enum { ROUNDS = 8 };

static trace *open_altered(const jd_buffer *bytes, trace_options options) {
    jd_error error;
    trace *file = open_bytes(bytes->items, bytes->count, options, &error);
    if (!file) fail_msg("%s", error.message);
    return file;
}

static void assert_same_answers(trace *file, const random_trace *known, dice *luck) {
    dice questions = {roll_bits(luck)};
    assert_int_equal(digest_answers(file, known, questions, ROUNDS),
                     digest_answers(known->file, known, questions, ROUNDS));
}

static bool is_derived(chunk_place place) {
    return place.kind == CHUNK_NODE || place.kind == CHUNK_SUMMARY || place.kind == CHUNK_TIER;
}

// Damages one in so many derived chunks, and always the first node, which every full walk meets.
static void damage_index(jd_buffer *bytes, dice *luck, size_t odds) {
    chunk_list chunks = list_chunks(bytes);
    size_t nodes = 0;
    for (const chunk_place *at = chunks.items; at < chunks.items + chunks.count; at++)
        if (is_derived(*at) && ((at->kind == CHUNK_NODE && !nodes++) || one_in(luck, odds)))
            bytes->items[at->offset + roll(luck, at->end - at->offset)] ^= 0x10;
    ARRAY_FREE(chunks);
}

static void a_damaged_index_is_rebuilt_while_opening(dice *luck) {
    random_trace *known = random_trace_make(luck, (trace_recipe){0});
    damage_index(&known->bytes, luck, 1 + roll(luck, 20));
    trace *file = open_altered(&known->bytes, (trace_options){.verify = true, .lazy = true});
    assert_true(is_diagnosed(file, "damaged"));
    assert_same_answers(file, known, luck);
    assert_int_equal(trace_get_facts(file).lost_zones, 0);
    trace_close(file);
    random_trace_free(known);
}

static void a_damaged_index_is_rebuilt_where_a_query_meets_it(dice *luck) {
    random_trace *known = random_trace_make(luck, (trace_recipe){0});
    damage_index(&known->bytes, luck, 1 + roll(luck, 20));
    trace *file = open_altered(&known->bytes, (trace_options){.lazy = true});
    assert_same_answers(file, known, luck);
    assert_true(is_diagnosed(file, "damaged"));
    trace_close(file);
    random_trace_free(known);
}

static void a_malformed_summary_or_tier_is_passed_over(dice *luck) {
    random_trace *known = random_trace_make(luck, (trace_recipe){.steps = 2000});
    chunk_list chunks = list_chunks(&known->bytes);
    unsigned kind = one_in(luck, 2) ? CHUNK_SUMMARY : CHUNK_TIER;
    for (const chunk_place *at = chunks.items; at < chunks.items + chunks.count; at++) {
        if (at->kind != kind) continue;
        jd_buffer payload = chunk_payload(&known->bytes, *at);
        payload.count = LESSER(payload.count, at->end - at->offset - CHUNK_HEADER_SIZE) - 1;
        put_chunk(&known->bytes, (chunk_place){.offset = at->offset, .kind = kind}, &payload);
        ARRAY_FREE(payload);
    }
    trace *file = open_altered(&known->bytes, (trace_options){.lazy = true});
    assert_true(trace_get_facts(file).complete);
    assert_same_answers(file, known, luck);
    assert_true(is_diagnosed(file, "damaged"));
    trace_close(file);
    ARRAY_FREE(chunks);
    random_trace_free(known);
}

typedef struct {
    pthread_t thread;
    trace *file;
    const random_trace *known;
    dice questions;
    uint64_t digest;
} reader;

static void *ask_questions(void *argument) {
    reader *self = argument;
    self->digest = digest_answers(self->file, self->known, self->questions, ROUNDS);
    return NULL;
}

static void threads_can_rebuild_one_index_at_once(dice *luck) {
    random_trace *known = random_trace_make(luck, (trace_recipe){.steps = 2000});
    damage_index(&known->bytes, luck, 6);
    trace *file = open_altered(&known->bytes, (trace_options){.lazy = true});
    reader readers[4];
    for (reader *one = readers; one < readers + COUNT_OF(readers); one++) {
        *one = (reader){.file = file, .known = known, .questions = {roll_bits(luck)}};
        assert_int_equal(pthread_create(&one->thread, NULL, ask_questions, one), 0);
    }
    for (size_t i = 0; i < COUNT_OF(readers); i++) pthread_join(readers[i].thread, NULL);
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        assert_int_equal(readers[i].digest,
                         digest_answers(known->file, known, readers[i].questions, ROUNDS));
    assert_true(is_diagnosed(file, "damaged"));
    trace_close(file);
    random_trace_free(known);
}

// ---- Other versions

enum { UNKNOWN_KIND = 200 };

// Takes the last checkpoint off the file.
static checkpoint take_checkpoint(jd_buffer *bytes) {
    chunk_list chunks = list_chunks(bytes);
    jd_buffer payload = chunk_payload(bytes, ARRAY_LAST(chunks));
    bytes->count = ARRAY_LAST(chunks).offset;
    checkpoint last = {0};
    assert_true(checkpoint_decode(&last, jd_read(payload.items, payload.count), bytes->count));
    ARRAY_FREE(payload);
    ARRAY_FREE(chunks);
    return last;
}

static void append_checkpoint(jd_buffer *bytes, checkpoint last) {
    jd_buffer payload = {0};
    checkpoint_encode(&last, &payload);
    put_chunk(bytes, (chunk_place){.offset = bytes->count, .kind = CHUNK_CHECKPOINT}, &payload);
    ARRAY_FREE(payload);
    ARRAY_FREE(last.roots);
}

// Keeps the chunks where they are, as ones of a kind that means nothing.
static void remove_index(jd_buffer *bytes) {
    chunk_list chunks = list_chunks(bytes);
    for (const chunk_place *at = chunks.items; at < chunks.items + chunks.count; at++) {
        jd_buffer filler = {bytes->items, at->end - at->offset - CHUNK_HEADER_SIZE, 0};
        if (is_derived(*at))
            put_chunk(bytes, (chunk_place){.offset = at->offset, .kind = UNKNOWN_KIND}, &filler);
    }
    ARRAY_FREE(chunks);
}

static void a_missing_index_or_one_of_another_version_is_no_damage(dice *luck) {
    random_trace *known = random_trace_make(luck, (trace_recipe){0});
    remove_index(&known->bytes);
    checkpoint last = take_checkpoint(&known->bytes);
    if (one_in(luck, 2)) {
        last.index_version = INDEX_VERSION + 1;
    } else {
        last.roots.count = 0;
        last.frontier = FILE_HEADER_SIZE;
    }
    append_checkpoint(&known->bytes, last);

    trace *file = open_altered(&known->bytes, (trace_options){.lazy = one_in(luck, 2)});
    assert_same_answers(file, known, luck);
    assert_true(trace_get_facts(file).complete);
    trace_close(file);
    random_trace_free(known);
}

static struct { uint64_t calls, done, total; } progress;

static void note_progress(uint64_t done, uint64_t total) {
    assert_in_range(done, progress.done + 1, total);
    progress.calls++;
    progress.done = done;
    progress.total = total;
}

static void a_long_scan_tells_of_its_progress_and_skips_unknown_chunks(dice *luck) {
    random_trace *known = random_trace_make(luck, (trace_recipe){.steps = 300});
    jd_buffer *bytes = &known->bytes, filler = {0};
    trace_options options = {.progress = note_progress};
    memset(&progress, 0, sizeof progress);
    trace_close(open_altered(bytes, options));
    assert_int_equal(progress.calls, 0);

    checkpoint last = take_checkpoint(bytes);
    ARRAY_COVER(filler, 1 << 20);
    for (int i = 0; i < 9; i++)
        put_chunk(bytes, (chunk_place){.offset = bytes->count, .kind = UNKNOWN_KIND}, &filler);
    append_checkpoint(bytes, last);
    trace *file = open_altered(bytes, options);
    assert_true(progress.calls >= 9);
    assert_int_equal(progress.done, progress.total);
    assert_same_answers(file, known, luck);
    assert_true(trace_get_facts(file).complete);
    trace_close(file);
    ARRAY_FREE(filler);
    random_trace_free(known);
}

static void a_newer_format_is_refused(dice *luck) {
    random_trace *known = random_trace_make(luck, (trace_recipe){.steps = 50});
    put_format_version(&known->bytes, FORMAT_VERSION + 1);
    jd_error error;
    assert_null(open_bytes(known->bytes.items, known->bytes.count, (trace_options){0}, &error));
    assert_contains(error.message, "upgrade judder");
    random_trace_free(known);
}

TEST(another_sort_of_file_is_refused) {
    static const uint8_t json[] = "{\"traceEvents\": [], \"displayTimeUnit\": \"ns\"}";
    jd_error error;
    assert_null(open_bytes(json, sizeof json, (trace_options){0}, &error));
    assert_contains(error.message, "is not a Judder trace");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROPERTY(a_damaged_index_is_rebuilt_while_opening, 6),
        PROPERTY(a_damaged_index_is_rebuilt_where_a_query_meets_it, 30),
        PROPERTY(a_malformed_summary_or_tier_is_passed_over, 8),
        PROPERTY(threads_can_rebuild_one_index_at_once, 5),
        PROPERTY(a_missing_index_or_one_of_another_version_is_no_damage, 6),
        PROPERTY(a_long_scan_tells_of_its_progress_and_skips_unknown_chunks, 1),
        PROPERTY(a_newer_format_is_refused, 1),
        cmocka_unit_test(another_sort_of_file_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
