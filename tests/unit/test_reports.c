// Every view of a report, against rows that are worked out from the list of zones.
#include <stdio.h>

#include "analysis/trace_report.h"
#include "support/naive.h"

// A row goes by a key: a letter for each label on its path in the view.
enum { KEY_SIZE = 48 };

typedef struct {
    char key[KEY_SIZE];
    naive_stats stats;
    int64_t worst_lap;
} naive_row;

typedef struct {
    random_trace *known;
    track_list tracks;
    time_range range;
    report_options options;
    report result;
} question;

static char letter_of(const question *asked, const char *name, const char *system) {
    for (uint32_t id = 1; id < PLAIN_SITES; id++)
        if (strcmp(site_of(id).system, system) == 0 &&
            (asked->options.by == BY_SYSTEM || strcmp(site_of(id).name, name) == 0))
            return (char)('0' + id);
    fail_msg("no site is called %s", name);
    return 0;
}

static const char *name_of(char letter) { return site_of((uint32_t)(letter - '0')).name; }

// The letters of a call path, outermost first. Returns their number.
static size_t spell_path(const question *asked, uint32_t path, char letters[KEY_SIZE]) {
    known_path step = asked->known->paths.items[path];
    size_t length = step.parent ? spell_path(asked, step.parent, letters) : 0;
    letters[length] = letter_of(asked, site_of(step.site).name, site_of(step.site).system);
    letters[length + 1] = 0;
    return length + 1;
}

static void spell_row(const question *asked, const report_row *row, char key[KEY_SIZE]) {
    size_t length = asked->options.by == BY_HIERARCHY ? 1 : row->depth + 1;
    for (key[length] = 0; length-- > 0;) {
        key[length] = letter_of(asked, row->label.name, row->label.system);
        if (length) row = &asked->result.rows[row->parent - 1];
    }
}

// ---- The rows that there should be

typedef ARRAY(naive_row) naive_rows;

static naive_row *row_for(naive_rows *rows, const char *key) {
    for (size_t i = 0; i < rows->count; i++)
        if (strcmp(rows->items[i].key, key) == 0) return &rows->items[i];
    ARRAY_PUSH(*rows, (naive_row){0});
    snprintf(ARRAY_LAST(*rows).key, KEY_SIZE, "%s", key);
    return &ARRAY_LAST(*rows);
}

static void add_to_row(naive_rows *rows, const char *key, const naive_row *path, bool with_total) {
    naive_row *row = row_for(rows, key);
    naive_merge(&row->stats, &path->stats);
    if (with_total) row->stats.total += path->stats.total;
    if (with_total) row->worst_lap += path->worst_lap;
}

static void add_path(naive_rows *rows, const report_options *options, const naive_row *path) {
    const char *first = path->key, *last = first + strlen(first) - 1;
    bool is_outermost = strchr(first, *last) == last;
    if (options->callers) {
        char callers[KEY_SIZE] = "";
        if (strcmp(name_of(*last), options->callers) != 0) return;
        for (ptrdiff_t i = 0; i <= last - first; i++) {
            callers[i] = last[-i];
            add_to_row(rows, callers, path, is_outermost);
        }
    } else if (options->callees) {
        while (*first && strcmp(name_of(*first), options->callees) != 0) first++;
        if (*first) add_to_row(rows, first, path, true);
    } else if (options->by == BY_PATH || options->by == BY_TREE) {
        add_to_row(rows, first, path, true);
    } else {
        add_to_row(rows, last, path, is_outermost);
    }
}

// The part of the longest frame that lies in the range.
static time_range worst_lap(const question *asked) {
    const known_track *frames = &asked->known->tracks.items[asked->known->frames];
    trace_zone worst = {.start = 1};
    for (size_t i = 0; i < frames->zones.count; i++) {
        trace_zone frame = frames->zones.items[i].is;
        if (naive_overlaps(&frame, asked->range) &&
            frame.end - frame.start > worst.end - worst.start)
            worst = frame;
    }
    assert_int_equal(asked->result.lap_name != NULL, worst.track != 0);
    assert_int_equal(asked->result.worst_lap_number, worst.number);
    return (time_range){GREATER(worst.start, asked->range.from),
                        LESSER(worst.end, asked->range.to)};
}

// Also gives the time in all outermost zones, and its part in the worst lap.
static naive_rows expected_rows(const question *asked, naive_row *root) {
    naive_stats *paths = naive_report_paths(asked->known, &asked->tracks, asked->range);
    naive_stats *lap = naive_paths(asked->known, &asked->tracks, worst_lap(asked));
    naive_rows rows = {0};
    for (uint32_t i = 1; i < asked->known->paths.count; i++) {
        naive_row path = {.stats = paths[i], .worst_lap = lap[i].total};
        spell_path(asked, i, path.key);
        if (path.stats.count) add_path(&rows, &asked->options, &path);
    }
    *root = (naive_row){.stats.total = -paths[0].self, .worst_lap = -lap[0].self};
    free(paths);
    free(lap);
    return rows;
}

// ---- Asking

static question random_question(random_trace *known, dice *luck) {
    question asked = {known, random_tracks(known, luck), .range = ALL_TIME};
    if (!one_in(luck, 4)) asked.range = random_range(known, luck);
    asked.options.by = (int)roll(luck, BY_SYSTEM + 1);
    asked.options.sort = (int)roll(luck, SORT_NONE + 1);
    if (asked.options.by <= BY_TREE && one_in(luck, 2))
        *(one_in(luck, 2) ? &asked.options.callers : &asked.options.callees) =
            site_of(1 + roll(luck, RARE_SITE - 1)).name;
    return asked;
}

static void ask(question *asked) {
    jd_error error;
    jd_report_free(&asked->result);
    assert_true(jd_check_report_options(&asked->options, &error));
    assert_true(report_on_trace(&asked->known->asking, &asked->tracks, asked->range,
                                asked->known->frames, &asked->options, &asked->result, &error));
}

static void forget(question *asked) {
    jd_report_free(&asked->result);
    ARRAY_FREE(asked->tracks);
}

static const report_row *shown_row(const question *asked, size_t place) {
    return &asked->result.rows[asked->result.shown[place]];
}

static void for_random_questions(dice *luck, void (*check)(question *asked, dice *luck)) {
    random_trace *known =
        random_trace_make(luck, (trace_recipe){.steps = 30 + roll(luck, 1000), .modest = true});
    for (int i = 0; i < 20; i++) {
        question asked = random_question(known, luck);
        check(&asked, luck);
        forget(&asked);
    }
    random_trace_free(known);
}

// ---- Properties

static void check_numbers(question *asked, dice *luck) {
    (void)luck;
    ask(asked);
    naive_row root;
    naive_rows rows = expected_rows(asked, &root);
    size_t row_count = rows.count, matched = 0;
    uint64_t self = 0, lap = 0;
    for (size_t i = 0; i < asked->result.shown_count; i++) {
        const report_row *row = shown_row(asked, i);
        char key[KEY_SIZE];
        spell_row(asked, row, key);
        const naive_row *expected = row_for(&rows, key);
        const naive_stats *stats = &expected->stats;
        assert_int_equal(row->count, stats->count);
        assert_int_equal(row->unfinished, stats->unfinished);
        assert_int_equal(row->total, stats->total);
        assert_int_equal(row->self, stats->self);
        assert_int_equal(row->min, stats->min);
        assert_int_equal(row->max, stats->max);
        assert_int_equal(row->worst_lap, expected->worst_lap);
        assert_close(row->mean * (double)naive_timed(stats), stats->sum, 0);
        assert_int_equal(row->is_untimed, stats->count && !naive_timed(stats));
        assert_close(row->deviation, naive_deviation(stats), 0.01);
        assert_close(row->total_percent * (double)root.stats.total, 100 * stats->total, 0);
        assert_close(row->self_percent * (double)root.stats.total, 100 * stats->self, 0);
        matched += stats->count > 0;
        self += row->self;
        lap += row->depth ? 0 : row->worst_lap;
    }
    assert_int_equal(matched, row_count);
    if (!asked->options.callers && !asked->options.callees) {
        assert_int_equal(self, root.stats.total);
        if (asked->options.by == BY_TREE) assert_int_equal(lap, root.worst_lap);
    }
    ARRAY_FREE(rows);
}

static void every_view_has_the_right_numbers(dice *luck) {
    for_random_questions(luck, check_numbers);
}

static double sort_key(const report_row *row, int sort) {
    const double keys[] = {[SORT_TOTAL] = (double)row->total,
                           [SORT_SELF] = (double)row->self,
                           [SORT_MEAN] = row->mean,
                           [SORT_CALLS] = (double)row->count,
                           [SORT_MAX] = (double)row->max,
                           [SORT_MIN] = (double)row->min,
                           [SORT_WORST_LAP] = (double)row->worst_lap,
                           [SORT_NONE] = 0};
    return keys[sort];
}

static void check_order(question *asked, dice *luck) {
    (void)luck;
    ask(asked);
    bool is_flat = jd_report_shape(&asked->options) == BY_PATH;
    const report_row *latest[KEY_SIZE + 1] = {0}; // at each depth, under the current parent
    for (size_t i = 0; i < asked->result.shown_count; i++) {
        const report_row *row = shown_row(asked, i);
        uint32_t depth = is_flat ? 0 : row->depth;
        if (depth) assert_ptr_equal(latest[depth - 1], &asked->result.rows[row->parent - 1]);
        if (latest[depth])
            assert_true(sort_key(latest[depth], asked->options.sort) >=
                        sort_key(row, asked->options.sort));
        latest[depth] = row;
        latest[depth + 1] = NULL;
    }
}

static void rows_follow_their_parents_and_siblings_are_sorted(dice *luck) {
    for_random_questions(luck, check_order);
}

// The earliest start of a zone with that label and, unless it is '*', that label on its parent.
static int64_t first_seen(const question *asked, char parent, char label) {
    naive_stats *paths = naive_paths(asked->known, &asked->tracks, ALL_TIME);
    int64_t first = INT64_MAX;
    for (uint32_t i = 1; i < asked->known->paths.count; i++) {
        char letters[KEY_SIZE];
        size_t length = spell_path(asked, i, letters);
        if (paths[i].count && letters[length - 1] == label &&
            (parent == '*' || parent == (length > 1 ? letters[length - 2] : 0)))
            first = LESSER(first, paths[i].first);
    }
    free(paths);
    return first;
}

static void check_first_sightings(question *asked, dice *luck) {
    asked->range = ALL_TIME;
    asked->options = (report_options){.by = one_in(luck, 2) ? BY_HIERARCHY : BY_ZONE};
    asked->options.sort = SORT_NONE;
    ask(asked);
    int64_t previous = 0;
    for (size_t i = 0; i < asked->result.shown_count; i++) {
        const report_row *row = shown_row(asked, i);
        char label[KEY_SIZE], parent[KEY_SIZE] = "";
        spell_row(asked, row, label);
        if (row->parent) spell_row(asked, &asked->result.rows[row->parent - 1], parent);
        int64_t first = first_seen(asked, '*', *label);
        if (asked->options.by == BY_ZONE) assert_true(first >= previous);
        else assert_int_equal(first_seen(asked, *parent, *label), first);
        previous = first;
    }
}

static void unsorted_rows_and_the_hierarchy_go_by_first_sightings(dice *luck) {
    for_random_questions(luck, check_first_sightings);
}

static void check_filters(question *asked, dice *luck) {
    ask(asked);
    question cut = *asked;
    cut.result = (report){0};
    cut.options.depth = (optional_number){one_in(luck, 2), 1 + roll(luck, 4)};
    cut.options.limit = (optional_number){one_in(luck, 2), roll(luck, 10)};
    cut.options.systems = (text_list){{"physics"}, one_in(luck, 3)};
    ask(&cut);

    size_t kept = 0;
    for (size_t i = 0; i < asked->result.shown_count; i++) {
        const report_row *row = shown_row(asked, i);
        if ((cut.options.depth.given && row->depth >= cut.options.depth.value) ||
            (cut.options.limit.given && (int64_t)kept == cut.options.limit.value) ||
            (cut.options.systems.count && strcmp(row->label.system, "physics") != 0))
            continue;
        assert_true(kept < cut.result.shown_count);
        const report_row *twin = shown_row(&cut, kept++);
        assert_string_equal(twin->label.name, row->label.name);
        assert_true(twin->depth == row->depth && twin->count == row->count);
        assert_true(twin->total == row->total && twin->self == row->self);
    }
    assert_int_equal(kept, cut.result.shown_count);
    jd_report_free(&cut.result);
}

static void depth_limit_and_system_only_leave_rows_out(dice *luck) {
    for_random_questions(luck, check_filters);
}

static void check_threads_apart(question *asked, dice *luck) {
    (void)luck;
    asked->options = (report_options){.per_thread = true};
    ask(asked);
    for (size_t i = 0; i < asked->tracks.count; i++) {
        uint32_t track = asked->tracks.items[i];
        uint64_t self = 0;
        for (size_t k = 0; k < asked->result.shown_count; k++)
            if (shown_row(asked, k)->tid == track) self += shown_row(asked, k)->self;
        naive_stats *paths = naive_paths(asked->known, &(track_list){&track, 1, 1}, asked->range);
        assert_int_equal(self, -paths[0].self);
        free(paths);
    }
}

static void each_thread_can_have_its_own_rows(dice *luck) {
    for_random_questions(luck, check_threads_apart);
}

static void check_compensation(question *asked, dice *luck) {
    (void)luck;
    asked->tracks.count = 0;
    for (size_t i = 0; i < asked->known->threads.count; i++)
        ARRAY_PUSH(asked->tracks, asked->known->threads.items[i]);
    asked->options = (report_options){.by = BY_TREE, .compensate = true};
    ask(asked);
    naive_row root;
    naive_rows raw = expected_rows(asked, &root);
    for (size_t i = 0; i < asked->result.shown_count; i++) {
        const report_row *row = shown_row(asked, i);
        uint64_t children = 0, in_children = 0;
        for (size_t k = 0; k < asked->result.row_count; k++) {
            const report_row *child = &asked->result.rows[k];
            if (child->parent != asked->result.shown[i] + 1) continue;
            children += child->count;
            in_children += child->total;
        }
        char key[KEY_SIZE];
        spell_row(asked, row, key);
        const naive_stats *stats = &row_for(&raw, key)->stats;
        int64_t cost =
            stats->paused + stats->count * INNER_NS + (int64_t)children * (OUTER_NS - INNER_NS);
        assert_int_equal(row->self, GREATER(stats->self - cost, 0));
        assert_int_equal(row->total, row->self + in_children);
        assert_in_range(row->min, 0, row->max);
        assert_in_range(row->max, 0, stats->max);
        assert_true(row->mean >= 0);
    }
    ARRAY_FREE(raw);
}

static void compensation_takes_off_the_overhead_but_never_too_much(dice *luck) {
    for_random_questions(luck, check_compensation);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROPERTY(every_view_has_the_right_numbers, 60),
        PROPERTY(rows_follow_their_parents_and_siblings_are_sorted, 30),
        PROPERTY(unsorted_rows_and_the_hierarchy_go_by_first_sightings, 10),
        PROPERTY(depth_limit_and_system_only_leave_rows_out, 15),
        PROPERTY(each_thread_can_have_its_own_rows, 10),
        PROPERTY(compensation_takes_off_the_overhead_but_never_too_much, 20),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
