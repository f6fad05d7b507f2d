// The view of a recording that is under way. live.ts drives the browser.
#include <malloc.h>
#include <time.h>

#include "answers/tiles.h"
#include "harness.h"
#include "record/output.h"
#include "server/request.h"
#include "server/routes.h"
#include "store/feed.h"
#include "store/writer.h"

#define FLUSH INT64_C(50000000)

enum { THREADS = 8, ZONES_PER_FLUSH = 100, FLUSHES_PER_MINUTE = 1200, MINUTES = 60 };

static size_t heap_bytes(void) {
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

// What the server does for each edition while the page follows the last second.
static void serve_edition(trace_feed *feed, int64_t now) {
    feed_advance(feed);
    trace *edition = feed_take(feed);
    query asking = query_start(edition, NULL);
    tile_request request = {.window = {GREATER(now - 20 * FLUSH, 0), now}, .width = 2000};
    while (request.track_count < THREADS) {
        request.tracks[request.track_count] = (uint32_t)request.track_count + 1;
        request.track_count++;
    }
    jd_buffer reply = {0};
    jd_error error;
    route facts;
    if (!find_route("api/trace", &facts) ||
        !answer_request(facts.answer, &asking, NULL, "", &reply, &error) ||
        !make_tile(&asking, &request, &reply, &error))
        give_up("%s", error.message);
    ARRAY_FREE(reply);
    query_end(&asking);
    trace_close(edition);
}

static void write_flush(trace_writer *writer, uint32_t site, int64_t from) {
    const int64_t step = FLUSH / ZONES_PER_FLUSH;
    for (uint32_t track = 1; track <= THREADS; track++)
        for (int64_t start = from; start < from + FLUSH; start += step)
            writer_zone(writer, track, site, start, start + step / (track + 1));
    writer_flush(writer, from + FLUSH);
}

// An hour is written at full speed. Editions are made of two flushes in forty, and the second is
// timed, so that it reads just one flush as it would in a real recording.
static void measure_an_hour(void) {
    output_file output;
    jd_error error;
    if (!output_open(&output, scratch_file("growing.judder"), true, &error))
        give_up("%s", error.message);
    trace_feed *feed = output_put_in_place(&output) ? NULL : feed_follow(output.path);
    if (!feed) give_up("cannot follow %s", output.path);
    trace_writer *writer = writer_create(output.file, (writer_options){0});
    catalog *all = writer_catalog(writer);
    uint32_t site = catalog_add_named_site(all, "job");
    for (int i = 0; i < THREADS; i++) catalog_add_track(all, (catalog_track){.kind = TRACK_THREAD});

    samples early = {0}, late = {0};
    size_t before = heap_bytes(), most = before;
    for (int flush = 0; flush < MINUTES * FLUSHES_PER_MINUTE; flush++) {
        write_flush(writer, site, flush * FLUSH);
        if (flush % 40 > 1) continue;
        clock_t start = clock();
        serve_edition(feed, (flush + 1) * FLUSH);
        double ms = (double)(clock() - start) * 1e3 / CLOCKS_PER_SEC;
        if (flush % 40 == 0) continue;
        size_t heap = heap_bytes();
        most = GREATER(most, heap);
        if (flush < 5 * FLUSHES_PER_MINUTE) ARRAY_PUSH(early, ms);
        if (flush >= (MINUTES - 5) * FLUSHES_PER_MINUTE) ARRAY_PUSH(late, ms);
    }
    double at_first = settle(&early);
    figure(at_first, "ms", 0, "CPU for an edition and its tiles, in the first five minutes");
    figure(settle(&late) / at_first, "x that", 2, "the same after an hour");
    figure((double)(most - before) / 1e6, "MB", 128,
           "heap of the writer and the server in that hour");
    writer_close(writer, FLUSH * MINUTES * FLUSHES_PER_MINUTE);
    output_close(&output);
    trace_close(feed_end(feed));
}

void bench_live(void) {
    outcome result =
        run_program(WORDS("node", PROGRAM("live.mjs"), JUDDER, PROGRAM("beacon"), "40"));
    figure(number_in(&result, "median_ms"), "ms", 0, "from a zone's end to the screen: the median");
    figure(number_in(&result, "worst_ms"), "ms", 250,
           "from a zone's end to the screen: the worst of 40");
    measure_an_hour();
}
