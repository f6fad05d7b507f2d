// A trace is written out piece by piece, and each edition has to answer as the file would if it
// had been cut at that checkpoint.
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "features/fences/fences.h"
#include "store/feed.h"
#include "store/file/write_lock.h"
#include "store/trace_private.h"
#include "support/digest.h"

typedef struct {
    int file; // the recorder's
    char path[64];
    size_t size;
    trace_feed *feed;
} growing_file;

static void append(growing_file *growing, const random_trace *known, size_t until) {
    size_t size = until - growing->size;
    assert_int_equal(
        pwrite(growing->file, known->bytes.items + growing->size, size, (off_t)growing->size),
        size);
    growing->size = until;
}

static growing_file reserve(void) {
    growing_file growing = {.file = memfd_create("trace", 0)};
    snprintf(growing.path, sizeof growing.path, "/proc/self/fd/%d", growing.file);
    assert_null(feed_follow(growing.path));
    assert_true(write_lock_take(growing.file, FILE_RESERVED));
    growing.feed = feed_follow(growing.path);
    assert_non_null(growing.feed);
    return growing;
}

static void claim(growing_file *growing) {
    assert_int_equal(ftruncate(growing->file, 0), 0);
    growing->size = 0;
    assert_true(write_lock_take(growing->file, FILE_GROWING));
}

static trace *next_edition(trace_feed *feed) {
    feed_advance(feed);
    assert_false(feed_has_news(feed));
    return feed_take(feed);
}

static uint64_t digest_of_cut(const random_trace *known, size_t size, dice luck) {
    jd_error error;
    trace *cut = open_bytes(known->bytes.items, size, (trace_options){0}, &error);
    assert_non_null(cut);
    uint64_t digest = digest_answers(cut, known, luck, 2);
    trace_close(cut);
    return digest;
}

static size_t end_of_checkpoint(trace *edition) {
    chunk_reader source = trace_chunk_reader(edition);
    chunk found;
    assert_true(chunk_expect(&source, edition->checkpoint_at, CHUNK_CHECKPOINT, &found));
    chunk_reader_free(&source);
    return found.end;
}

static void editions_answer_like_the_file_at_their_checkpoint(dice *luck) {
    random_trace *known =
        random_trace_make(luck, (trace_recipe){.steps = 3000, .flushes = 40, .modest = true});
    growing_file growing = reserve();
    claim(&growing);
    trace *kept = NULL;
    uint64_t kept_digest = 0;
    // The recorder dies in some of the runs.
    size_t total = known->bytes.count - (one_in(luck, 2) ? 0 : 1 + roll(luck, 200));
    for (size_t size = 0; (size += 1 + roll(luck, total / 4)) < total;) {
        append(&growing, known, size);
        trace *edition = next_edition(growing.feed);
        assert_true(trace_get_facts(edition).is_growing);
        assert_false(is_diagnosed(edition, "cut_short") || is_diagnosed(edition, "damaged"));
        if (edition->checkpoint_at) {
            uint64_t digest = digest_answers(edition, known, *luck, 2);
            assert_int_equal(digest, digest_of_cut(known, end_of_checkpoint(edition), *luck));
        }
        if (kept || !edition->checkpoint_at) trace_close(edition);
        else kept_digest = digest_answers(kept = edition, known, (dice){1}, 2);
    }
    append(&growing, known, total);
    close(growing.file);
    trace_close(next_edition(growing.feed));

    trace *last = feed_end(growing.feed);
    assert_false(trace_get_facts(last).is_growing);
    assert_int_equal(trace_get_facts(last).complete, total == known->bytes.count);
    assert_int_equal(digest_answers(last, known, *luck, 2), digest_of_cut(known, total, *luck));
    trace_close(last);
    if (kept) {
        assert_int_equal(digest_answers(kept, known, (dice){1}, 2), kept_digest);
        trace_close(kept);
    }
    random_trace_free(known);
}

typedef struct {
    trace_feed *feed;
    const random_trace *known;
    atomic_int rounds, changes;
} readers;

static void *read_editions(void *context) {
    readers *all = context;
    for (bool is_growing = true; is_growing; all->rounds++) {
        feed_advance(all->feed);
        trace *edition = feed_take(all->feed);
        is_growing = trace_get_facts(edition).is_growing;
        uint64_t first = digest_answers(edition, all->known, (dice){7}, 1);
        all->changes += first != digest_answers(edition, all->known, (dice){7}, 1);
        trace_close(edition);
    }
    return NULL;
}

static void an_edition_never_changes_under_its_queries(dice *luck) {
    random_trace *known =
        random_trace_make(luck, (trace_recipe){.steps = 2000, .flushes = 40, .modest = true});
    growing_file growing = reserve();
    claim(&growing);
    readers all = {growing.feed, known, 0, 0};
    pthread_t threads[3];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, read_editions, &all), 0);
    for (size_t piece = 1; piece <= 12; piece++) {
        append(&growing, known, known->bytes.count * piece / 12);
        for (int seen = all.rounds; piece < 12 && all.rounds == seen;) usleep(100);
    }
    close(growing.file);
    for (size_t i = 0; i < COUNT_OF(threads); i++) pthread_join(threads[i], NULL);
    assert_int_equal(all.changes, 0);
    trace_close(feed_end(growing.feed));
    random_trace_free(known);
}

static void another_recording_in_the_file_is_not_taken_for_this_one(dice *luck) {
    random_trace *known =
        random_trace_make(luck, (trace_recipe){.steps = 3000, .flushes = 40, .modest = true});
    growing_file growing = reserve();
    append(&growing, known, known->bytes.count - 1);
    trace *before = next_edition(growing.feed);
    assert_true(trace_get_facts(before).is_growing && !trace_get_facts(before).duration);

    claim(&growing);
    append(&growing, known, known->bytes.count - 1);
    trace *ours = next_edition(growing.feed);
    assert_true(trace_get_facts(ours).is_growing && trace_get_facts(ours).duration);

    claim(&growing);
    append(&growing, known, FILE_HEADER_SIZE);
    trace *after = next_edition(growing.feed);
    assert_false(trace_get_facts(after).is_growing);
    assert_contains(after->cut_message, "overwritten by another recording");
    trace *all[] = {before, ours, after, feed_end(growing.feed)};
    for (size_t i = 0; i < COUNT_OF(all); i++) trace_close(all[i]);
    close(growing.file);
    random_trace_free(known);
}

static trace *edition_with_a_further_wait(growing_file *growing, trace_writer *writer,
                                          uint32_t track) {
    writer_event(writer, &fence_actions, &(fence_record){1, track, .action = FENCE_WAIT});
    writer_flush(writer, 1);
    return next_edition(growing->feed);
}

// It closes the edition.
static uint64_t count_waits(trace *edition) {
    query asking = query_start(edition, NULL);
    uint64_t count = sum_events(&asking, &fence_wait_events, ALL_TIME, &(fence_wait){0});
    query_end(&asking);
    trace_close(edition);
    return count;
}

TEST(derived_events_serve_later_editions_for_a_while_but_not_the_last) {
    growing_file growing = reserve();
    claim(&growing);
    trace_writer *writer = writer_create(growing.file, (writer_options){0});
    uint32_t queue = catalog_add_track(writer_catalog(writer), (catalog_track){.kind = TRACK_GPU});
    trace *first = edition_with_a_further_wait(&growing, writer, queue);
    trace *lender = first->lender;
    assert_int_equal(count_waits(first), 1);
    lender->derived_expiry = INT64_MAX;
    assert_int_equal(count_waits(edition_with_a_further_wait(&growing, writer, queue)), 1);
    lender->derived_expiry = 0;
    assert_int_equal(count_waits(edition_with_a_further_wait(&growing, writer, queue)), 3);

    lender->derived_expiry = INT64_MAX;
    trace_close(edition_with_a_further_wait(&growing, writer, queue));
    writer_close(writer, 3);
    assert_int_equal(count_waits(next_edition(growing.feed)), 4);
    close(growing.file);
    trace_close(feed_end(growing.feed));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROPERTY(editions_answer_like_the_file_at_their_checkpoint, 16),
        PROPERTY(an_edition_never_changes_under_its_queries, 2),
        PROPERTY(another_recording_in_the_file_is_not_taken_for_this_one, 1),
        cmocka_unit_test(derived_events_serve_later_editions_for_a_while_but_not_the_last),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
