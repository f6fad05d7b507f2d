#include "analysis/counters.h"

#include <math.h>

#include "os/arithmetic.h"
#include "store/walk.h"

bool find_sample_before(query *asking, uint32_t track, int64_t time, trace_sample *found) {
    track_walk walk;
    walk_start(&walk, asking, track, (time_range){0, time}, WALK_BACKWARD);
    block *content = &asking->content;
    trace_sample latest = {.time = -1};
    // Blocks can overlap a little, so go on while an earlier one may hold a later sample.
    while (walk_read_block(&walk, content)) {
        for (size_t i = content->samples.count; i-- > 0;)
            if (content->samples.items[i].time < time &&
                content->samples.items[i].time > latest.time)
                latest = content->samples.items[i];
        walk.range.from = latest.time + 1;
    }
    walk_end(&walk);
    *found = latest;
    return latest.time >= 0;
}

// ---- Statistics

typedef struct {
    counter_summary summary;
    bool of_integers;
    wide_real area;
    int64_t weight;
} counter_sum;

static wide_real value_of(const counter_sum *sum, trace_sample sample) {
    return sum->of_integers ? (wide_real)sample.integer : (wide_real)sample.value;
}

static void hold_until(counter_sum *sum, int64_t time) {
    int64_t held = time - sum->summary.last.time;
    wide_real value = value_of(sum, sum->summary.last);
    if (held <= 0 || isnan(value)) return;
    sum->area += value * (wide_real)held;
    sum->weight += held;
}

static void add_sample(counter_sum *sum, trace_sample sample) {
    counter_summary *so_far = &sum->summary;
    if (!so_far->has_value) so_far->min = so_far->max = so_far->last = sample;
    so_far->has_value = true;
    wide_real value = value_of(sum, sample), least = value_of(sum, so_far->min);
    if (isnan(least) || value > value_of(sum, so_far->max)) so_far->max = sample;
    if (isnan(least) || value < least) so_far->min = sample;

    // A sample that was delivered late, in the next block, has been overtaken.
    if (sample.time < so_far->last.time) return;
    hold_until(sum, sample.time);
    so_far->last = sample;
}

counter_summary summarise_counter(query *asking, uint32_t track, time_range range) {
    uint32_t kind = catalog_get_track(trace_catalog(asking->file), track)->kind;
    counter_sum sum = {.of_integers = track_kinds[kind].of_integers};

    // A sample at the very start of the range replaces the value from before it.
    trace_sample first;
    if (find_sample_before(asking, track, LESSER(range.from, TIME_LIMIT) + 1, &first) &&
        first.time < range.from) {
        first.time = range.from;
        add_sample(&sum, first);
    }

    block *content = &asking->content;
    track_walk walk;
    walk_start(&walk, asking, track, range, WALK_FORWARD);
    while (walk_read_block(&walk, content)) {
        for (size_t i = 0; i < content->samples.count; i++) {
            trace_sample sample = content->samples.items[i];
            if (sample.time < range.from || sample.time >= range.to) continue;
            add_sample(&sum, sample);
            sum.summary.samples++;
        }
    }
    walk_end(&walk);
    if (!sum.summary.has_value) return sum.summary;

    hold_until(&sum, LESSER(range.to, trace_get_facts(asking->file).duration));
    sum.summary.mean =
        (double)(sum.weight ? sum.area / (wide_real)sum.weight : value_of(&sum, sum.summary.last));
    return sum.summary;
}
