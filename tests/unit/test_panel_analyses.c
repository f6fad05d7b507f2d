// Histograms, counter statistics and the search of the log, against loops over plain lists.
#include "analysis/counters.h"
#include "analysis/event_search.h"
#include "analysis/histogram.h"
#include "support/naive.h"

// Fills `bins` by the edges of `shape`, and returns how many zones there are.
static uint64_t count_naively(const random_trace *known, const track_list *tracks, const char *name,
                              time_range range, const histogram *shape, uint64_t *bins) {
    uint64_t count = 0;
    for (size_t t = 0; t < tracks->count; t++) {
        const known_track *track = &known->tracks.items[tracks->items[t]];
        for (size_t k = 0; k < track->zones.count; k++) {
            const trace_zone *zone = &track->zones.items[k].is;
            if (!naive_overlaps(zone, range) || strcmp(site_of(zone->site).name, name) != 0)
                continue;
            count++;
            int64_t length = zone->end - zone->start;
            for (size_t i = 0; i < shape->bin_count; i++)
                bins[i] += length >= shape->edges[i] && length < shape->edges[i + 1];
        }
    }
    return count;
}

static void a_histogram_counts_every_zone_once(dice *luck) {
    random_trace *known = random_trace_make(luck, (trace_recipe){0});
    for (int round = 0; round < 8; round++) {
        track_list tracks = random_tracks(known, luck);
        time_range range = random_range(known, luck);
        const char *name = site_of(1 + roll(luck, RARE_SITE)).name;
        site_set sites = sites_named(trace_catalog(known->file), name, NULL);
        histogram found = histogram_of_durations(&known->asking, &tracks, &sites, range, 0);
        uint64_t bins[HISTOGRAM_BINS] = {0}, binned = 0;
        if (range.from < range.to)
            assert_int_equal(found.count, count_naively(known, &tracks, name, range, &found, bins));
        assert_true(found.is_exact);
        assert_memory_equal(found.bins, bins, sizeof bins);
        for (size_t i = 0; i < found.bin_count; i++) binned += bins[i];
        assert_int_equal(binned, found.count);
        ARRAY_FREE(sites);
        ARRAY_FREE(tracks);
    }
    random_trace_free(known);
}

static void an_estimate_says_so_and_keeps_the_shape(dice *luck) {
    trace_recipe recipe = {.steps = 400000, .steady = true, .modest = true};
    recipe.writing.block_items = 512;
    recipe.writing.index.epoch_items = 20000;
    random_trace *known = random_trace_make(luck, recipe);
    const char *name = site_of(1).name;
    site_set sites = sites_named(trace_catalog(known->file), name, NULL);
    histogram found =
        histogram_of_durations(&known->asking, &known->threads, &sites, ALL_TIME, 30000);
    uint64_t bins[HISTOGRAM_BINS] = {0};
    assert_int_equal(found.count,
                     count_naively(known, &known->threads, name, ALL_TIME, &found, bins));
    assert_false(found.is_exact);
    for (size_t i = 0; i < found.bin_count; i++) {
        assert_close(found.bins[i], bins[i], 0.05 * (double)found.count);
        assert_true(bins[i] || !found.bins[i]);
    }
    assert_true(found.bins[0] && found.bins[found.bin_count - 1]);
    ARRAY_FREE(sites);
    random_trace_free(known);
}

static void a_counter_keeps_its_extremes(dice *luck) {
    random_trace *known = random_trace_make(luck, (trace_recipe){.steady = true});
    const known_track *track = &known->tracks.items[known->counter];
    double least = NAN, most = NAN;
    for (size_t i = 0; i < track->samples.count; i++) {
        least = fmin(least, track->samples.items[i].value);
        most = fmax(most, track->samples.items[i].value);
    }
    counter_summary found =
        summarise_counter(&known->asking, known->counter, (time_range){0, TIME_LIMIT});
    assert_int_equal(found.samples, track->samples.count);
    if (!isnan(least)) {
        assert_true(found.min.value == least && found.max.value == most);
        assert_true(found.mean >= least && found.mean <= most);
    }
    random_trace_free(known);
}

static void a_page_of_the_log_has_the_earliest_messages(dice *luck) {
    random_trace *known = random_trace_make(luck, (trace_recipe){0});
    const known_track *log = &known->tracks.items[known->log];
    for (int round = 0; round < 8; round++) {
        event_filter filter = {.range = random_range(known, luck), .least_choice = roll(luck, 3)};
        size_t limit = 1 + roll(luck, 40), passing = 0, earlier = 0, earlier_found = 0;
        event_page page = search_events(&known->asking, &message_events, filter, limit);
        int64_t last = page.events.count ? ARRAY_LAST(page.events).start : 0;
        for (size_t i = 0; i < log->messages.count; i++) {
            const trace_message *message = &log->messages.items[i];
            bool passes = message->time >= filter.range.from && message->time < filter.range.to &&
                          message->level >= filter.least_choice;
            passing += passes;
            earlier += passes && message->time < last;
        }
        for (size_t i = 0; i < page.events.count; i++) {
            assert_true(!i || page.events.items[i - 1].start <= page.events.items[i].start);
            earlier_found += page.events.items[i].start < last;
        }
        assert_int_equal(page.events.count, LESSER(passing, limit));
        assert_int_equal(earlier_found, earlier);
        assert_int_equal(page.has_more, passing > limit);
        event_page_free(&page);
    }
    random_trace_free(known);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROPERTY(a_histogram_counts_every_zone_once, 20),
        PROPERTY(an_estimate_says_so_and_keeps_the_shape, 3),
        PROPERTY(a_counter_keeps_its_extremes, 10),
        PROPERTY(a_page_of_the_log_has_the_earliest_messages, 20),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
