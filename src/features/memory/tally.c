#include "features/memory/tally.h"

#include "analysis/frames.h"
#include "analysis/tracks.h"
#include "analysis/zones.h"
#include "base/hash.h"

enum { FEWEST_STEPS = 8 };

// ---- Spans

memory_span span_of_range(query *asking, uint32_t frame_set, time_range range) {
    memory_span span = {{GREATER(range.from, 0), LESSER(range.to, TIME_LIMIT)}, .step_count = 0};
    zone_filter filter = ANY_ZONE;
    filter.starts = span.range;
    track_list sets = {&frame_set, frame_set ? 1 : 0, 1};
    zone_cursor cursor;
    zone_cursor_start(&cursor, asking, &sets, filter, WALK_FORWARD);
    for (const trace_zone *frame; (frame = zone_cursor_next(&cursor));) {
        if (frame->unfinished || frame->end > span.range.to) continue;
        if (!span.marks.count) ARRAY_PUSH(span.marks, frame->start);
        ARRAY_PUSH(span.marks, frame->end);
    }
    zone_cursor_end(&cursor);

    size_t frames = frames_of_span(&span);
    if (frames) {
        span.step_count = LESSER(frames, GROWTH_STEPS);
        for (size_t i = 0; i <= span.step_count; i++)
            span.steps[i] = span.marks.items[frames * i / span.step_count];
        for (size_t i = 0; i < span.step_count; i++) {
            size_t length = frames * (i + 1) / span.step_count - frames * i / span.step_count;
            span.step_lengths[i] = (double)length;
        }
        return span;
    }
    // In less time than this, growth is only a program's start.
    int64_t duration = trace_get_facts(asking->file).duration;
    int64_t length = LESSER(span.range.to, duration) - span.range.from;
    if (length < 2 * SECONDS) return span;
    span.ends_in_shutdown = span.range.to >= duration;
    span.step_count = GROWTH_STEPS;
    int64_t step = length / GROWTH_STEPS;
    for (size_t i = 0; i <= GROWTH_STEPS; i++) span.steps[i] = span.range.from + step * (int64_t)i;
    for (size_t i = 0; i < GROWTH_STEPS; i++) span.step_lengths[i] = (double)step / SECONDS;
    return span;
}

void add_own_spans(query *asking, uint32_t frame_set, const track_list *pools, memory_span *span) {
    jd_map places = {0}; // by set
    for (size_t i = 0; i < pools->count; i++) {
        uint32_t own = own_frame_set(asking->file, frame_set, pools->items[i]);
        if (own == frame_set) continue;
        if (!jd_map_get(&places, own)) {
            ARRAY_PUSH(span->others, span_of_range(asking, own, span->range));
            jd_map_put(&places, own, span->others.count);
        }
        jd_map_put(&span->other_places, pools->items[i], jd_map_get(&places, own));
    }
    jd_map_free(&places);
}

void memory_span_free(memory_span *span) {
    for (size_t i = 0; i < span->others.count; i++) ARRAY_FREE(span->others.items[i].marks);
    ARRAY_FREE(span->others);
    ARRAY_FREE(span->marks);
    jd_map_free(&span->other_places);
}

// ---- Groups

typedef struct {
    const memory_filter *filter;
    memory_grouping by;
    memory_groups groups;
    jd_map places; // from a pool above a key to 1 + an index, or to SIZE_MAX for one not wanted
    uint32_t last_thread;
    bool wants_last_thread;
} tally;

static uint32_t size_class(uint64_t size) {
    uint32_t bits = 0;
    while (size > UINT64_C(1) << bits) bits++;
    return bits;
}

static NEVER_INLINE uint64_t add_group(tally *self, const allocation *row, uint32_t key) {
    uint64_t place = SIZE_MAX;
    if (!self->filter->pools || lists_track(self->filter->pools, row->pool)) {
        memory_group group = {.pool = row->pool};
        if (self->by == BY_THREAD) {
            group.thread = key;
        } else if (self->by == BY_SIZE) {
            group.most_size = UINT64_C(1) << key;
            group.least_size = key ? group.most_size / 2 + 1 : 0;
        } else {
            origin_stacks stacks = stacks_of_origin(self->filter->origins, row->pool, key);
            group.stack = stacks.stack;
            group.zones = stacks.zones;
        }
        ARRAY_PUSH(self->groups, group);
        place = self->groups.count;
    }
    jd_map_put(&self->places, jd_pair(row->pool, key), place);
    return place;
}

// NULL if the filter leaves it out.
static memory_group *group_of(tally *self, const allocation *row) {
    if (self->filter->threads && (!self->last_thread || row->thread != self->last_thread)) {
        self->last_thread = row->thread;
        self->wants_last_thread = lists_track(self->filter->threads, row->thread);
    }
    if (self->filter->threads && !self->wants_last_thread) return NULL;
    uint32_t key = self->by == BY_THREAD ? row->thread
                   : self->by == BY_SIZE ? size_class(row->size)
                                         : row->origin;
    uint64_t place = jd_map_get(&self->places, jd_pair(row->pool, key));
    if (!place) place = add_group(self, row, key);
    return place == SIZE_MAX ? NULL : &self->groups.items[place - 1];
}

static void count_row(memory_group *group, const allocation *row) {
    if (!group) return;
    group->count++;
    group->bytes += row->size;
}

static memory_groups finish_tally(tally *self, allocation_cursor *cursor) {
    allocation_cursor_end(cursor);
    jd_map_free(&self->places);
    return self->groups;
}

memory_groups tally_live(query *asking, const memory_filter *filter, memory_grouping by,
                         int64_t time) {
    tally self = {filter, by, .last_thread = 0};
    allocation_cursor cursor;
    allocation_cursor_start(&cursor, asking, (time_range){time, LESSER(time, TIME_LIMIT) + 1});
    for (const allocation *row; (row = allocation_cursor_next(&cursor));)
        if (is_live_at(row, time)) count_row(group_of(&self, row), row);
    return finish_tally(&self, &cursor);
}

memory_groups tally_unfreed(query *asking, const memory_filter *filter, memory_grouping by) {
    tally self = {filter, by, .last_thread = 0};
    allocation_cursor cursor;
    unfreed_cursor_start(&cursor, asking);
    for (const allocation *row; (row = allocation_cursor_next(&cursor));)
        count_row(group_of(&self, row), row);
    return finish_tally(&self, &cursor);
}

// ---- Ranges

// How many of some times in order are not after this one. `hint` is the last result.
static size_t count_until(const int64_t *times, size_t count, int64_t time, size_t hint) {
    if (hint <= count && (!hint || times[hint - 1] <= time) &&
        (hint == count || time < times[hint]))
        return hint;
    size_t at;
    BISECT(at, count, times[at] <= time);
    return at;
}

static void add_to_steps(memory_group *group, const memory_span *span, const allocation *row,
                         size_t *hint) {
    size_t bounds = span->step_count + 1;
    size_t made = *hint = count_until(span->steps, bounds, row->start, *hint);
    size_t freed = row->is_unfreed ? bounds : count_until(span->steps, bounds, row->end, made);
    if (made == freed) return;
    if (!group->steps) group->steps = jd_alloc(GROWTH_STEPS, sizeof *group->steps);
    if (made) group->steps[made - 1] += row->size;
    if (freed < bounds) group->steps[freed - 1] -= row->size;
}

memory_groups tally_range(query *asking, const memory_filter *filter, memory_grouping by,
                          const memory_span *span) {
    tally self = {filter, by, .last_thread = 0};
    size_t frame = 0, step = 0;
    allocation_cursor cursor;
    allocation_cursor_start(&cursor, asking, span->range);
    for (const allocation *row; (row = allocation_cursor_next(&cursor));) {
        bool is_made = row->start >= span->range.from;
        bool is_freed = !row->is_unfreed && row->end < span->range.to;
        memory_group *group = is_made || is_freed ? group_of(&self, row) : NULL;
        if (!group) continue;
        if (is_made) count_row(group, row);
        if (is_made != is_freed) {
            group->added_count += is_made ? 1 : UINT64_MAX;
            group->added_bytes += is_made ? row->size : 0 - row->size;
        }
        const memory_span *own = span_of_pool(span, row->pool);
        if (own->step_count) add_to_steps(group, own, row, &step);
        frame = count_until(own->marks.items, own->marks.count, row->start, frame);
        if (!frame || frame == own->marks.count) continue;
        group->in_frames++;
        if (!row->is_unfreed && row->end < own->marks.items[frame]) group->transient++;
    }
    return finish_tally(&self, &cursor);
}

// ---- Merging

static uint64_t key_of_code(const catalog *all, memory_group *group, memory_grouping by) {
    if (!group->stack) return group->zones;
    group->stack = telling_frame(all, group->stack);
    group->zones = 0;
    const catalog_location *place = catalog_stack_location(all, group->stack);
    return jd_pair(1 + place->site, by == BY_LINE ? place->line : 0);
}

// A compiler makes several calls of one line, as when it peels a loop.
static uint64_t key_of_lines(const catalog *all, uint32_t stack) {
    uint64_t key = 0;
    for (; stack; stack = catalog_get_stack(all, stack)->caller) {
        const catalog_location *place = catalog_stack_location(all, stack);
        key = jd_hash_word(key + jd_pair(1 + place->site, place->line));
    }
    return key;
}

// Leaves only what the grouping goes by, and returns that as a key.
static uint64_t narrow(const catalog *all, memory_group *group, memory_grouping by) {
    if (by == BY_LINE || by == BY_FUNCTION) return key_of_code(all, group, by);
    if (by == BY_THREAD) return group->thread;
    if (by == BY_SIZE) return group->most_size;
    if (by == BY_ZONE || by == BY_POOL) group->stack = 0;
    if (by == BY_POOL || group->stack) group->zones = 0;
    return group->stack ? key_of_lines(all, group->stack) : group->zones;
}

static void add_group_sums(memory_group *sum, const memory_group *more) {
    sum->count += more->count;
    sum->bytes += more->bytes;
    sum->added_count += more->added_count;
    sum->added_bytes += more->added_bytes;
    sum->in_frames += more->in_frames;
    sum->transient += more->transient;
    if (more->steps && !sum->steps) sum->steps = jd_alloc(GROWTH_STEPS, sizeof *sum->steps);
    for (size_t i = 0; more->steps && i < GROWTH_STEPS; i++) sum->steps[i] += more->steps[i];
}

memory_groups regroup(const catalog *all, const memory_groups *groups, memory_grouping by) {
    memory_groups merged = {0};
    jd_map places = {0};
    for (size_t i = 0; i < groups->count; i++) {
        const memory_group *each = &groups->items[i];
        memory_group shared = {each->pool,       each->stack,     each->zones, each->thread,
                               each->least_size, each->most_size, .count = 0};
        uint64_t key = jd_hash_word(narrow(all, &shared, by)) + each->pool;
        size_t place = jd_map_index(&places, key, merged.count);
        if (place == merged.count) ARRAY_PUSH(merged, shared);
        add_group_sums(&merged.items[place], each);
    }
    jd_map_free(&places);
    return merged;
}

void memory_groups_free(memory_groups *groups) {
    for (size_t i = 0; i < groups->count; i++) free(groups->items[i].steps);
    ARRAY_FREE(*groups);
}

// ---- Growth

static int by_value(const void *left, const void *right) {
    return ORDER(*(const double *)left, *(const double *)right);
}

// The mean, since what comes only every few frames falls unevenly into the steps. It leaves out the
// steps that lie far from the median, as when a level is loaded.
static double usual_rate(const memory_group *group, const memory_span *span, double median) {
    double bytes = 0, length = 0;
    for (size_t i = 0; i < span->step_count; i++) {
        double added = (double)(int64_t)group->steps[i];
        if (added < 0 || added > 3 * median * span->step_lengths[i]) continue;
        bytes += added;
        length += span->step_lengths[i];
    }
    return bytes / length;
}

double steady_growth(const memory_group *group, const memory_span *span) {
    size_t count = span->step_count, rises = 0;
    if (!group->steps || count < FEWEST_STEPS) return 0;
    double rates[GROWTH_STEPS], risen = 0, fallen = 0;
    for (size_t i = 0; i < count; i++) {
        double added = (double)(int64_t)group->steps[i];
        rates[i] = added / span->step_lengths[i];
        if (added > 0) rises++;
        if (added < 0 && !(span->ends_in_shutdown && i + 1 == count)) fallen -= added;
    }
    jd_sort(rates, count, sizeof *rates, by_value);
    double median = rates[count / 2];
    for (size_t i = 0; i < count; i++) risen += median * span->step_lengths[i];
    return 4 * rises >= 3 * count && 10 * fallen <= risen ? usual_rate(group, span, median) : 0;
}
