// `judder memory`, which is a route too.
#include <string.h>

#include "analysis/frames.h"
#include "base/units.h"
#include "features/memory/groups.h"
#include "features/memory/mistakes.h"

enum { MOST_GROWING = 10, POOLS_IN_TEXT = 40 };

typedef struct {
    optional_number at, limit;
    bool peak, leaks, added, churn;
    int by;
    const char *pool;
} memory_options;

typedef struct {
    const question *asked;
    const memory_options *options;
    track_list pools;
    origin_map origins;
    memory_filter filter;
    bool has_processes; // more than one, so that text has to tell them apart
} memory_report;

// ---- Rows

static int by_place(const group_row *a, const group_row *b) {
    const memory_group *x = &a->sums, *y = &b->sums;
    if (x->pool != y->pool) return ORDER(x->pool, y->pool);
    if (x->stack != y->stack) return ORDER(x->stack, y->stack);
    if (x->zones != y->zones) return ORDER(x->zones, y->zones);
    return x->thread != y->thread ? ORDER(x->thread, y->thread) : ORDER(x->most_size, y->most_size);
}

static int by_bytes(const void *left, const void *right) {
    const group_row *a = left, *b = right;
    return a->sums.bytes != b->sums.bytes ? ORDER(b->sums.bytes, a->sums.bytes) : by_place(a, b);
}

static int by_added(const void *left, const void *right) {
    const group_row *a = left, *b = right;
    int order = ORDER((int64_t)b->sums.added_bytes, (int64_t)a->sums.added_bytes);
    return order ? order : by_bytes(a, b);
}

static int by_churn(const void *left, const void *right) {
    const group_row *a = left, *b = right;
    if (a->sums.in_frames != b->sums.in_frames) return ORDER(b->sums.in_frames, a->sums.in_frames);
    return a->sums.count != b->sums.count ? ORDER(b->sums.count, a->sums.count) : by_bytes(a, b);
}

static int by_growth(const void *left, const void *right) {
    const group_row *a = left, *b = right;
    return a->growth != b->growth ? ORDER(b->growth, a->growth) : by_place(a, b);
}

static group_row row_of_group(const memory_group *group, memory_grouping by,
                              const memory_span *span) {
    group_row row = {*group, by, .time = -1};
    if (span) span = span_of_pool(span, group->pool);
    if (!span || !frames_of_span(span)) return row;
    double frames = (double)frames_of_span(span);
    row.has_frames = true;
    row.per_frame = (double)group->in_frames / frames;
    for (size_t i = 0; group->steps && i < span->step_count; i++)
        row.growth += (double)(int64_t)group->steps[i];
    row.growth /= frames;
    return row;
}

// One for each pool, in their order.
static group_rows list_pool_rows(const memory_report *self, const memory_groups *groups,
                                 const memory_span *span) {
    group_rows rows = {0};
    for (size_t i = 0; i < self->pools.count; i++)
        ARRAY_PUSH(rows,
                   row_of_group(&(memory_group){.pool = self->pools.items[i]}, BY_POOL, span));
    memory_groups sums = regroup(self->asked->all, groups, BY_POOL);
    for (size_t i = 0; rows.count && i < sums.count; i++)
        rows.items[place_of_pool(&self->pools, sums.items[i].pool)] =
            row_of_group(&sums.items[i], BY_POOL, span);
    memory_groups_free(&sums);
    return rows;
}

#define GROUP_NAMES "pool pid name function file line stack zones tid min_size_bytes max_size_bytes"

// The name goes last in text, where it may take the rest of the line.
static void put_groups(const memory_report *self, const memory_groups *groups,
                       const memory_span *span, const char *title,
                       int (*order)(const void *, const void *)) {
    memory_grouping by = (memory_grouping)self->options->by;
    memory_groups merged = regroup(self->asked->all, groups, by);
    group_rows rows = {0};
    for (size_t i = 0; i < merged.count; i++) {
        const memory_group *group = &merged.items[i];
        if (order == by_added ? group->added_bytes || group->added_count : group->count)
            ARRAY_PUSH(rows, row_of_group(group, by, span));
    }
    ARRAY_SORT(rows, order);
    size_t count = rows.count, limit = (size_t)self->options->limit.value;
    rows.count = LESSER(count, limit ? limit : SIZE_MAX);
    table_view view = {group_columns,
                       span ? GROUP_NAMES " bytes count per_frame transient added_bytes added_count"
                            : GROUP_NAMES " bytes count",
                       .is_main = true, .title = title,
                       .not_in_text = self->has_processes     ? NULL
                                      : self->pools.count > 1 ? "pid"
                                                              : "pool pid"};
    PUT_ARRAY(self->asked, "groups", &view, rows);
    jd_put_value(self->asked->out, "group_count", count_cell(count));
    if (count > rows.count)
        jd_put_words(self->asked->out, "... and %s more; --limit 0 lists all.\n",
                     jd_format_count((char[UNIT_TEXT_SIZE]){0}, count - rows.count));
    ARRAY_FREE(rows);
    memory_groups_free(&merged);
}

static void put_pools(const memory_report *self, group_rows *rows, const char *names) {
    table_view view = {group_columns, names, .most_in_text = POOLS_IN_TEXT,
                       .not_in_text = self->has_processes ? NULL : "process pid"};
    if (rows->count > POOLS_IN_TEXT) ARRAY_SORT(*rows, by_bytes);
    PUT_ARRAY(self->asked, "pools", &view, *rows);
    ARRAY_FREE(*rows);
}

// ---- What is live

static memory_groups tally_peaks(const memory_report *self, memory_peak *peaks) {
    query *asking = self->asked->asking;
    find_peaks(asking, &self->pools, self->asked->range, peaks);
    memory_groups groups = {0};
    for (size_t i = 0; i < self->pools.count; i++) {
        memory_filter filter = self->filter;
        filter.pools = ONE_TRACK(self->pools.items[i]);
        memory_groups own =
            tally_live(asking, &filter, (memory_grouping)self->options->by, peaks[i].time);
        for (size_t k = 0; k < own.count; k++) ARRAY_PUSH(groups, own.items[k]);
        ARRAY_FREE(own);
    }
    return groups;
}

static void put_live(const memory_report *self) {
    const memory_options *options = self->options;
    query *asking = self->asked->asking;
    memory_grouping by = (memory_grouping)options->by;
    memory_peak *peaks = jd_alloc(self->pools.count + 1, sizeof *peaks);
    memory_groups groups = options->peak ? tally_peaks(self, peaks)
                           : options->leaks
                               ? tally_unfreed(asking, &self->filter, by)
                               : tally_live(asking, &self->filter, by, options->at.value);
    group_rows pools = list_pool_rows(self, &groups, NULL);
    for (size_t i = 0; i < pools.count && !options->leaks; i++)
        pools.items[i].time = options->peak ? peaks[i].time : options->at.value;
    put_pools(self, &pools,
              options->leaks ? "pool process pid bytes count"
                             : "pool process pid time_ns bytes count");
    put_groups(self, &groups, NULL,
               options->peak    ? "Live at the peak of its pool:"
               : options->leaks ? "Never freed:"
                                : "Live:",
               by_bytes);
    memory_groups_free(&groups);
    free(peaks);
}

// ---- What a range did

static void put_growth(const memory_report *self, const memory_groups *origins,
                       const memory_span *span) {
    const catalog *all = self->asked->all;
    jd_sink *out = self->asked->out;
    memory_groups lines = regroup(all, origins, BY_LINE);
    group_rows rows = {0};
    for (size_t i = 0; i < lines.count; i++) {
        group_row row = {lines.items[i], BY_LINE, .growth = 0};
        const memory_span *own = span_of_pool(span, row.sums.pool);
        row.growth = steady_growth(&row.sums, own);
        row.has_frames = frames_of_span(own) > 0;
        if (row.growth >= 1) ARRAY_PUSH(rows, row);
    }
    ARRAY_SORT(rows, by_growth);
    jd_buffer text = {0};
    jd_begin_list(out, "growth");
    for (size_t i = 0; i < LESSER(rows.count, MOST_GROWING); i++) {
        const group_row *row = &rows.items[i];
        const char *unit = row->has_frames ? "frame" : "second";
        text.count = 0;
        put_group_name(&text, all, &row->sums, BY_LINE);
        jd_put_format(&text, " keeps %s more every %s",
                      jd_format_bytes((char[UNIT_TEXT_SIZE]){0}, (uint64_t)(row->growth + 0.5)),
                      unit);
        if (self->pools.count > 1)
            jd_put_format(&text, ", in %s", catalog_track_name(all, row->sums.pool));
        jd_put_format(&text, ".");
        jd_put_words(out, "%s", i ? "" : "\n");
        jd_put_name(out, (const char *)text.items);
        jd_put_words(out, "\n");
        if (out->format != FORMAT_JSON) continue;
        jd_begin_object(out, NULL);
        put_record(self->asked->asking, out,
                   &(table_view){group_columns, .names = "pool pid name function file line zones"},
                   row);
        jd_put_value(out, "growth_bytes", real_cell(row->growth));
        jd_put_value(out, "per", jd_text_cell(unit));
        jd_put_value(out, "text", jd_text_cell((const char *)text.items));
        jd_end(out);
    }
    jd_end(out);
    ARRAY_FREE(text);
    ARRAY_FREE(rows);
    memory_groups_free(&lines);
}

static void put_range(const memory_report *self) {
    const question *asked = self->asked;
    const memory_options *options = self->options;
    memory_span span = span_of_range(asked->asking, asked->frame_set, asked->range);
    add_own_spans(asked->asking, asked->frame_set, &self->pools, &span);
    memory_groups origins = tally_range(asked->asking, &self->filter, BY_ORIGIN, &span);
    group_rows pools = list_pool_rows(self, &origins, &span);
    memory_peak *peaks = jd_alloc(self->pools.count + 1, sizeof *peaks);
    find_peaks(asked->asking, &self->pools, asked->range, peaks);
    for (size_t i = 0; i < pools.count; i++) pools.items[i].peak = peaks[i];
    free(peaks);
    put_pools(self, &pools,
              "pool process pid peak_bytes peak_ns bytes count per_frame transient added_bytes "
              "added_count growth_bytes");
    put_growth(self, &origins, &span);

    if (options->by == BY_THREAD || options->by == BY_SIZE) {
        memory_groups_free(&origins);
        origins = tally_range(asked->asking, &self->filter, (memory_grouping)options->by, &span);
    }
    if (options->added) put_groups(self, &origins, &span, "Added, and not freed again:", by_added);
    else if (options->churn) put_groups(self, &origins, &span, "Most allocations:", by_churn);
    else put_groups(self, &origins, &span, "Most bytes allocated:", by_bytes);
    memory_groups_free(&origins);
    memory_span_free(&span);
}

// ---- The answer

// In order of id. `name` may be an id too, and either text may be NULL for any.
static void list_pools(const catalog *all, const char *name, const char *process,
                       track_list *pools) {
    uint64_t number;
    if (!name || !jd_parse_count(name, TRACK_LIMIT, &number)) number = 0;
    for (uint32_t id = 0; (id = catalog_next_track(all, TRACK_COUNTER, id));) {
        const catalog_track *track = catalog_get_track(all, id);
        if (track->is_pool &&
            (!name || id == number || strcmp(catalog_track_name(all, id), name) == 0) &&
            (!process || is_process_called(all, track->process, process)))
            ARRAY_PUSH(*pools, id);
    }
}

static bool has_all_threads(const question *asked) {
    size_t count = 0;
    for (uint32_t id = 0; (id = catalog_next_track(asked->all, TRACK_THREAD, id));) count++;
    return asked->tracks.count >= count;
}

static bool refuse(const question *asked, const memory_report *self, jd_error *error) {
    trace *file = asked->asking->file;
    const memory_options *options = asked->options;
    int64_t duration = trace_get_facts(file).duration;
    track_list pools = {0};
    list_pools(asked->all, NULL, NULL, &pools);
    size_t pool_count = pools.count;
    ARRAY_FREE(pools);
    if (!pool_count)
        jd_fail(error,
                "%s has no allocations; 'judder record --memory' records those of any program, and "
                "judder_allocated() marks those of its own allocators",
                trace_path(file));
    else if (!self->pools.count && asked->process)
        jd_fail(error, "%s has no such pool in a process '%s'; without --process they are listed",
                trace_path(file), asked->process);
    else if (!self->pools.count)
        jd_fail(error, "%s has no pool '%s'; without --pool they are listed", trace_path(file),
                options->pool);
    else if (options->at.given && options->at.value > duration)
        jd_fail(error, "%s lasts only %s", trace_path(file),
                jd_format_duration((char[UNIT_TEXT_SIZE]){0}, (double)duration));
    else if ((options->at.given || options->leaks) &&
             (asked->range.from > 0 || asked->range.to < duration))
        jd_fail(error, "--at and --leaks take no range; --added shows what a range has kept");
    else return false;
    return true;
}

static void warn_of_loss(const question *asked) {
    diagnostic_array found = {0};
    trace_diagnostics(asked->asking->file, &found);
    bool has_lost = false;
    for (size_t i = 0; i < found.count; i++)
        has_lost |= strcmp(found.items[i].kind, diagnostic_kinds[DIAGNOSTIC_LOST_EVENTS].name) == 0;
    ARRAY_FREE(found);
    if (has_lost)
        jd_put_words(asked->out, "\nThe trace has lost events, so it may lack allocations, and "
                                 "what was freed may seem to be live.\n");
}

static bool give_memory(const question *asked, jd_error *error) {
    const memory_options *options = asked->options;
    memory_report self = {asked, options, .has_processes = false};
    list_pools(asked->all, options->pool, asked->process, &self.pools);
    if (refuse(asked, &self, error)) {
        ARRAY_FREE(self.pools);
        return false;
    }
    for (size_t i = 1; i < self.pools.count; i++)
        self.has_processes |= catalog_get_track(asked->all, self.pools.items[i])->process !=
                              catalog_get_track(asked->all, self.pools.items[0])->process;
    self.origins = read_origins(asked->asking);
    self.filter =
        (memory_filter){&self.pools, has_all_threads(asked) ? NULL : &asked->tracks, &self.origins};
    jd_begin_object(asked->out, NULL);
    if (options->at.given || options->peak || options->leaks) put_live(&self);
    else put_range(&self);
    put_bad_frees(asked, &self.filter,
                  options->at.given ? (time_range){0, options->at.value + 1} : asked->range);
    warn_of_loss(asked);
    jd_end(asked->out);
    jd_map_free(&self.origins);
    ARRAY_FREE(self.pools);
    return true;
}

static bool check_memory(const void *given, jd_error *error) {
    const memory_options *options = given;
    const bool chosen[] = {options->at.given, options->peak, options->leaks, options->added,
                           options->churn};
    int count = 0;
    for (size_t i = 0; i < COUNT_OF(chosen); i++)
        if (chosen[i]) count++;
    return count < 2 || jd_fail(error, "give one of --at, --peak, --leaks, --added and --churn");
}

static const flag parameters[] = {
    {"--at", FLAG_DURATION, offsetof(memory_options, at), "T", .help = "what is live at that time"},
    {"--peak", FLAG_SWITCH, offsetof(memory_options, peak), NULL,
     .help = "what is live when each pool is largest"},
    {"--leaks", FLAG_SWITCH, offsetof(memory_options, leaks), NULL, .help = "what was never freed"},
    {"--added", FLAG_SWITCH, offsetof(memory_options, added), NULL,
     .help = "what is live at the end of the range, less what was at its start"},
    {"--churn", FLAG_SWITCH, offsetof(memory_options, churn), NULL,
     .help = "what makes the most allocations in each frame"},
    {"--by", FLAG_CHOICE, offsetof(memory_options, by), "line|function|stack|zone|pool|thread|size",
     .help = "what to group by (default: line)"},
    {"--pool", FLAG_TEXT, offsetof(memory_options, pool), "NAME",
     .help = "only the pools of this name, or the one with this track id"},
    {"--limit", FLAG_COUNT, offsetof(memory_options, limit), "N",
     .help = "list N groups (default: 20; 0 is all)"},
    {0},
};

const answer memory_answer = {
    "memory",
    give_memory,
    PARAMETERS(parameters, memory_options, .limit.value = 20),
    .check = check_memory,
    .takes_range = true,
    .takes_process = true,
    .suits = is_thread_kind,
    .is_slow = true,
    .purpose = "Show who holds memory, who leaks it and who churns it",
    .details = "It lists the pools of every process, or of the one that is named, and then groups "
               "of allocations. With none of the first five "
               "options, those are what allocated the most bytes, and steady growth is pointed "
               "out. A line or a function is the innermost of the program's own.",
    .examples = {{"Pools, growth and the busiest lines", "run.judder"},
                 {"What was never freed", "run.judder --leaks --by stack"},
                 {"What was added after the start", "run.judder --added --from 100ms"},
                 {"Which zones allocate in every frame", "run.judder --churn --by zone"}},
};
