// A trace of many short threads keeps its tracks and its index in pages. It answers as any other
// does, and a question about a moment unpacks only the pages of that moment.
#include <pthread.h>
#include <unistd.h>

#include "analysis/tracks.h"
#include "analysis/zones.h"
#include "store/trace_private.h"
#include "support/chunks.h"
#include "support/random_trace.h"
#include "support/written.h"

// Thread N has one zone, of N + 1 ns from N * STEP on. So has its track of locks and a lane of
// that.
enum { THREADS = 600, TRACKS_EACH = 3, TRACKS = THREADS * TRACKS_EACH, STEP = 1000 };

typedef struct {
    catalog_track rows[TRACKS + 1];
    jd_buffer bytes;
} crowd;

static crowd *write_crowd(dice *luck) {
    crowd *made = jd_alloc(1, sizeof *made);
    written_trace out = start_writing((writer_options){.index.epoch_items = 400});
    catalog *all = writer_catalog(out.writer);
    uint32_t site = catalog_add_named_site(all, "job");
    for (uint32_t id = 1; id <= TRACKS; id++) {
        bool is_thread = id % TRACKS_EACH == 1;
        catalog_track row = {.kind = is_thread ? TRACK_THREAD : TRACK_LOCKS,
                             .parent = is_thread ? 0 : id - 1,
                             .name = catalog_add_format(all, "worker %u", roll(luck, 50)),
                             .tid = (uint32_t)roll_magnitude(luck, 32)};
        assert_int_equal(catalog_add_track(all, row), id);
        int64_t number = (id - 1) / TRACKS_EACH;
        writer_zone(out.writer, id, site, number * STEP, number * STEP + number + 1);
        if (one_in(luck, 300)) writer_flush(out.writer, (number + 1) * STEP);
        row.exit_low = (uint32_t)roll_bits(luck);
        catalog_set_track(all, id, row);
        made->rows[id] = *catalog_get_track(all, id);
    }
    trace *file = finish_writing(&out, (int64_t)THREADS * STEP);
    ARRAY_COVER(made->bytes, file->size - 1);
    assert_int_equal(pread(file->file, made->bytes.items, file->size, 0), file->size);
    trace_close(file);
    return made;
}

static void free_crowd(crowd *made) {
    ARRAY_FREE(made->bytes);
    free(made);
}

static trace *open_copy(const jd_buffer *bytes, bool is_lazy) {
    jd_error error;
    trace *file = open_bytes(bytes->items, bytes->count, (trace_options){.lazy = is_lazy}, &error);
    assert_non_null(file);
    return file;
}

static path_stats sum_threads(trace *file, time_range range) {
    jd_error error;
    track_list threads = {0};
    assert_true(select_tracks(file, &(text_list){0}, &(text_list){0}, &threads, &error));
    query asking = query_start(file, NULL);
    path_stats sum = range_stats(&asking, &threads, range, NULL);
    query_end(&asking);
    ARRAY_FREE(threads);
    return sum;
}

static void check_whole(const crowd *made, trace *file) {
    const catalog *all = trace_catalog(file);
    assert_int_equal(catalog_end(all, TABLE_TRACKS), TRACKS + 1);
    assert_string_equal(catalog_site_name(all, 1), "job");
    for (uint32_t id = 1; id <= TRACKS; id++) {
        assert_memory_equal(catalog_get_track(all, id), &made->rows[id], sizeof(catalog_track));
        assert_int_equal(trace_extent(file, id)->first, (id - 1) / TRACKS_EACH * STEP);
    }
    assert_int_equal(trace_items_of_kind(file, TRACK_THREAD), THREADS);
    assert_int_equal(trace_items_of_kind(file, TRACK_LOCKS), 2 * THREADS);
    assert_int_equal(sum_threads(file, ALL_TIME).self, THREADS * (THREADS + 1) / 2);
}

static void a_moment_unpacks_only_its_own_pages(dice *luck) {
    crowd *made = write_crowd(luck);
    trace *file = open_copy(&made->bytes, false);
    uint32_t number = roll(luck, THREADS), thread = number * TRACKS_EACH + 1;
    int64_t start = (int64_t)number * STEP;
    path_stats sum = sum_threads(file, (time_range){start, start + STEP});
    assert_int_equal(sum.count, 1);
    assert_int_equal(sum.self, number + 1);
    track_list locks = {0};
    list_tracks_under(trace_catalog(file), thread, TRACK_LOCKS, &locks);
    assert_int_equal(locks.count, 2);
    assert_int_equal(locks.items[0], thread + 1);
    assert_int_equal(locks.items[1], thread + 2);

    size_t pages = (TRACKS + PAGE_ROWS) / PAGE_ROWS, of_catalog = 0, of_index = 0;
    assert_int_equal(file->top.pages.count, pages);
    for (size_t i = 0; i < pages; i++) {
        if (!page_is_packed(&file->catalog.tracks.pages.items[i].packed)) of_catalog++;
        if (!page_is_packed(&file->top.pages.items[i].packed)) of_index++;
    }
    assert_in_range(of_catalog, 1, 2);
    assert_in_range(of_index, 1, 3);
    check_whole(made, file);
    ARRAY_FREE(locks);
    trace_close(file);
    free_crowd(made);
}

static void *count_threads(void *file) {
    uint64_t *count = jd_alloc(1, sizeof *count);
    for (uint32_t id = 1; id <= TRACKS; id++)
        if (!catalog_get_track(trace_catalog(file), id)->parent)
            *count += trace_extent(file, id)->count;
    return count;
}

static void threads_may_unpack_the_same_page_at_once(dice *luck) {
    crowd *made = write_crowd(luck);
    trace *file = open_copy(&made->bytes, false);
    pthread_t readers[4];
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        assert_int_equal(pthread_create(&readers[i], NULL, count_threads, file), 0);
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        void *count;
        pthread_join(readers[i], &count);
        assert_int_equal(*(uint64_t *)count, THREADS);
        free(count);
    }
    trace_close(file);
    free_crowd(made);
}

// The root, the two copies of the catalog in pages, and the checkpoint end the file.
enum { LAST_CHUNKS = 4 };

static void damage_to_pages_is_told_and_loses_nothing(dice *luck) {
    crowd *made = write_crowd(luck);
    chunk_list chunks = list_chunks(&made->bytes);
    for (size_t i = 0; i < chunks.count; i++) {
        chunk_place place = chunks.items[i];
        if (place.kind != CHUNK_NODE && i + LAST_CHUNKS < chunks.count) continue;
        jd_buffer bytes = copy_bytes(&made->bytes);
        bytes.items[place.offset + roll(luck, place.end - place.offset)] ^= 4;
        bool is_lazy = one_in(luck, 2);
        trace *file = open_copy(&bytes, is_lazy);
        assert_true(is_lazy || !trace_get_facts(file).complete);
        check_whole(made, file);
        trace_close(file);
        ARRAY_FREE(bytes);
    }
    ARRAY_FREE(chunks);
    free_crowd(made);
}

static void a_forged_page_leaves_every_track_sound(dice *luck) {
    crowd *made = write_crowd(luck);
    chunk_list chunks = list_chunks(&made->bytes);
    for (int round = 0; round < 40; round++) {
        chunk_place place = chunks.items[chunks.count - (round % 2 ? LAST_CHUNKS : 2)];
        jd_buffer bytes = copy_bytes(&made->bytes), payload = chunk_payload(&bytes, place);
        payload.items[roll(luck, payload.count)] ^= (uint8_t)(1 << roll(luck, 8));
        put_chunk(&bytes, place, &payload);
        trace *file = open_copy(&bytes, true);
        const catalog *all = trace_catalog(file);
        for (uint32_t id = 1; id < catalog_end(all, TABLE_TRACKS); id++) {
            const catalog_track *track = catalog_get_track(all, id);
            assert_true(track->parent < id && track->kind == catalog_track_kind(all, id));
        }
        assert_in_range(sum_threads(file, (time_range){0, STEP}).count, 0, TRACKS);
        trace_close(file);
        ARRAY_FREE(payload);
        ARRAY_FREE(bytes);
    }
    ARRAY_FREE(chunks);
    free_crowd(made);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROPERTY(a_moment_unpacks_only_its_own_pages, 10),
        PROPERTY(threads_may_unpack_the_same_page_at_once, 3),
        PROPERTY(damage_to_pages_is_told_and_loses_nothing, 2),
        PROPERTY(a_forged_page_leaves_every_track_sound, 2),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
