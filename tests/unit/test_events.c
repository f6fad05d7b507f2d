// Events of a kind that only this test knows: how they are stored, summed, cut and read back.
#include "analysis/event_search.h"
#include "formats/cut/excerpt.h"
#include "support/property.h"
#include "support/written.h"

enum { DURATION = 5000, ROWS = 600 };

typedef struct {
    int64_t start, end, other;
    uint32_t thread, name, state;
    int64_t amount;
    double real;
    bool flag;
    const char *text;
} job;

typedef ARRAY(job) job_list;

static const typed_column job_columns[] = {
    {"other_ns", COLUMN_TIME, FIELD(job, other), .help = ""},
    {"end_ns", COLUMN_TIME, FIELD(job, end), "", .key = KEY_END},
    {"start_ns", COLUMN_TIME, FIELD(job, start), "", .key = KEY_START},
    {"track_id", COLUMN_TRACK, FIELD(job, thread), "", .key = KEY_TRACK},
    {"name", COLUMN_STRING, FIELD(job, name), "", .in_cut = IN_CUT_IDENTIFIES},
    {"state", COLUMN_CHOICE, FIELD(job, state), "", .choices = CHOICES("a", "b", "c")},
    {"amount", COLUMN_INTEGER, FIELD(job, amount), "", .is_summed = true},
    {"real", COLUMN_REAL, FIELD(job, real), .help = ""},
    {"flag", COLUMN_BOOLEAN, FIELD(job, flag), .help = ""},
    {"text", COLUMN_TEXT, FIELD(job, text), .help = ""},
    {0},
};

static const event_kind jobs = {"job", "", job_columns, .row_size = sizeof(job)};

// They come roughly in order of time, and some end before they start.
static trace *write_jobs(dice *luck, const event_kind *kind, job_list *written) {
    static const char *const texts[] = {"", "level loaded", "h\xc3\xa9llo\nworld"};
    writer_options tiny = {.block_items = 4 + roll(luck, 30), .index = {.epoch_items = 20}};
    written_trace made = start_writing(tiny);
    catalog *all = writer_catalog(made.writer);
    uint32_t thread = catalog_add_track(all, (catalog_track){.kind = TRACK_THREAD});
    for (int64_t i = 0; i < ROWS; i++) {
        job row = {.start = 8 * i + roll_between(luck, 20, 60), .thread = thread};
        row.end = row.start + roll_between(luck, -20, 40);
        row.other = roll_between(luck, -1, DURATION);
        row.name = catalog_add_format(all, "%u", roll(luck, 5));
        row.state = roll(luck, 3);
        row.amount = (int64_t)roll_bits(luck);
        row.real = (double)roll(luck, 100) / 8;
        row.flag = one_in(luck, 2);
        row.text = texts[roll(luck, COUNT_OF(texts))];
        ARRAY_PUSH(*written, row);
        writer_event(made.writer, kind, &row);
    }
    return finish_writing(&made, DURATION);
}

static time_range any_range(dice *luck) {
    int64_t from = roll_between(luck, 0, DURATION - 1);
    return (time_range){from, roll_between(luck, from + 1, DURATION)};
}

static void assert_same_values(const job *actual, const job *expected) {
    assert_non_null(actual);
    assert_true(actual->thread == expected->thread && actual->state == expected->state);
    assert_true(actual->amount == expected->amount && actual->real == expected->real);
    assert_true(actual->flag == expected->flag);
    assert_string_equal(actual->text, expected->text);
}

static void a_range_has_its_events_and_their_sums(dice *luck) {
    job_list written = {0};
    trace *file = write_jobs(luck, &jobs, &written);
    query asking = query_start(file, NULL);
    time_range range = any_range(luck);
    uint64_t count = 0, sum = 0;
    event_cursor cursor;
    event_cursor_start(&cursor, &asking, &jobs, range, WALK_FORWARD);
    for (const job *row = written.items; row < written.items + ROWS; row++) {
        if (jd_overlaps(range, row->start, row->start)) {
            count++;
            sum += (uint64_t)row->amount;
        }
        if (LESSER(row->start, row->end) >= range.to || GREATER(row->start, row->end) < range.from)
            continue;
        const job *read = event_cursor_next(&cursor);
        assert_same_values(read, row);
        assert_true(read->start == row->start && read->end == row->end);
        assert_true(read->other == row->other && read->name == row->name);
    }
    assert_null(event_cursor_next(&cursor));
    event_cursor_end(&cursor);

    job sums;
    assert_int_equal(sum_events(&asking, &jobs, range, &sums), count);
    assert_int_equal((uint64_t)sums.amount, sum);
    asking.blocks_read = 0;
    assert_int_equal(sum_events(&asking, &jobs, ALL_TIME, &sums), ROWS);
    assert_int_equal(asking.blocks_read, 0);
    query_end(&asking);
    trace_close(file);
    ARRAY_FREE(written);
}

static int64_t clipped(time_range range, int64_t time) {
    return time < 0 ? time : GREATER(LESSER(time, range.to), range.from) - range.from;
}

static void assert_next_copy(event_cursor *cut, trace *whole, time_range range, const job *row) {
    const job *copy = event_cursor_next(cut);
    assert_same_values(copy, row);
    assert_int_equal(copy->start, clipped(range, row->start));
    assert_int_equal(copy->end, clipped(range, row->end));
    assert_int_equal(copy->other, clipped(range, row->other));
    assert_string_equal(catalog_string(trace_catalog(cut->walk.asking->file), copy->name),
                        catalog_string(trace_catalog(whole), row->name));
}

// The latest of each name that has begun, and is not wholly in the range. Names go in the order in
// which they first come.
static job_list list_carried(const job_list *written, time_range range) {
    job_list carried = {0};
    for (const job *row = written->items; row < written->items + ROWS; row++) {
        if (LESSER(row->start, row->end) >= range.from) continue;
        size_t place = 0;
        while (place < carried.count && carried.items[place].name != row->name) place++;
        ARRAY_COVER(carried, place);
        if (row->start >= carried.items[place].start) carried.items[place] = *row;
    }
    return carried;
}

static void a_cut_follows_the_rule_of_the_kind(dice *luck) {
    event_kind kind = jobs;
    kind.cut = (cut_rule)roll(luck, CUT_RULES);
    job_list written = {0};
    trace *whole = write_jobs(luck, &kind, &written);
    time_range range = any_range(luck);
    trace *cut = make_excerpt(whole, (excerpt_options){.range = range}, &(jd_error){0});
    query asking = query_start(cut, NULL);
    event_cursor cursor;
    event_cursor_start(&cursor, &asking, &jobs, ALL_TIME, WALK_FORWARD);
    job_list carried = list_carried(&written, range);
    for (size_t i = 0; kind.cut == CUT_CARRIES && i < carried.count; i++)
        assert_next_copy(&cursor, whole, range, &carried.items[i]);
    for (const job *row = written.items; row < written.items + ROWS; row++) {
        int64_t first = LESSER(row->start, row->end), last = GREATER(row->start, row->end);
        bool is_kept = kind.cut == CUT_CLIPS ? jd_overlaps(range, first, last)
                                             : first >= range.from && last < range.to;
        if (is_kept && kind.cut != CUT_DERIVES) assert_next_copy(&cursor, whole, range, row);
    }
    assert_null(event_cursor_next(&cursor));
    event_cursor_end(&cursor);
    query_end(&asking);
    trace_close(cut);
    trace_close(whole);
    ARRAY_FREE(carried);
    ARRAY_FREE(written);
}

static void another_release_reads_the_columns_that_both_have(dice *luck) {
    typedef struct {
        const char *added_text;
        int64_t amount, start, added, retyped;
        uint32_t state;
    } other_job;
    const typed_column columns[] = {
        {"added_text", COLUMN_TEXT, FIELD(other_job, added_text), .help = ""},
        {"amount", COLUMN_INTEGER, FIELD(other_job, amount), .help = ""},
        {"start_ns", COLUMN_TIME, FIELD(other_job, start), "", .key = KEY_START},
        {"added", COLUMN_INTEGER, FIELD(other_job, added), .help = ""},
        {"text", COLUMN_INTEGER, FIELD(other_job, retyped), .help = ""},
        {"state", COLUMN_CHOICE, FIELD(other_job, state), "", .choices = CHOICES("a", "b")},
        {0},
    };
    event_kind other = {"job", "", columns, .row_size = sizeof(other_job)};
    job_list written = {0};
    trace *file = write_jobs(luck, &jobs, &written);
    query asking = query_start(file, NULL);
    event_cursor cursor;
    event_cursor_start(&cursor, &asking, &other, ALL_TIME, WALK_BACKWARD);
    for (size_t i = ROWS; i-- > 0;) {
        const other_job *read = event_cursor_next(&cursor);
        assert_true(read->start == written.items[i].start &&
                    read->amount == written.items[i].amount);
        assert_int_equal(read->state, LESSER(written.items[i].state, 1));
        assert_true(!*read->added_text && !read->added && !read->retyped);
    }
    event_cursor_end(&cursor);
    query_end(&asking);
    trace_close(file);
    ARRAY_FREE(written);
}

// Of any width and alignment, and often all alike.
static uint64_t any_number(dice *luck, uint64_t base, unsigned lowest_bit, unsigned bits) {
    return bits ? base + (roll_bits(luck) >> (64 - bits) << lowest_bit) : base;
}

static void a_dense_kind_keeps_every_bit(dice *luck) {
    const typed_column columns[] = {
        job_columns[0], job_columns[1], job_columns[2], job_columns[6], {0}};
    event_kind dense = {"job", "", columns, .row_size = sizeof(job), .is_dense = true};
    written_trace made = start_writing((writer_options){.block_items = 2 + roll(luck, 2000)});
    uint64_t base = roll_bits(luck);
    unsigned lowest_bit = roll(luck, 64), bits = roll(luck, 65);
    job_list written = {0};
    for (int64_t i = 0; i < ROWS; i++) {
        job row = {.start = roll_between(luck, 0, DURATION), .end = 8 * i + roll(luck, 20)};
        row.other = roll_between(luck, -1, DURATION);
        row.amount = (int64_t)any_number(luck, base, lowest_bit, bits);
        ARRAY_PUSH(written, row);
        writer_event(made.writer, &dense, &row);
    }
    trace *file = finish_writing(&made, DURATION);
    query asking = query_start(file, NULL);
    event_cursor cursor;
    event_cursor_start(&cursor, &asking, &dense, ALL_TIME, WALK_FORWARD);
    for (const job *row = written.items; row < written.items + ROWS; row++) {
        const job *read = event_cursor_next(&cursor);
        assert_true(read && read->start == row->start && read->end == row->end);
        assert_true(read->other == row->other && read->amount == row->amount);
    }
    assert_null(event_cursor_next(&cursor));
    event_cursor_end(&cursor);
    query_end(&asking);
    trace_close(file);
    ARRAY_FREE(written);
}

static bool is_accepted(const char *name, typed_column second) {
    const typed_column columns[] = {
        {"time_ns", COLUMN_TIME, .help = "", .key = KEY_START}, second, {0}};
    catalog all = {0};
    bool is_added =
        catalog_add_schema(&all, 1, &(event_kind){name, "", .columns = columns}) != NULL;
    catalog_free(&all);
    return is_added;
}

TEST(a_malformed_schema_is_refused) {
    typed_column sound = {"size", COLUMN_COUNT, .help = "", .is_summed = true};
    assert_true(is_accepted("job", sound));
    assert_false(is_accepted("", sound));
    assert_false(is_accepted("a job", sound));
    assert_false(is_accepted("sqlite_master", sound));
    assert_false(is_accepted("job", (typed_column){"time_ns", COLUMN_COUNT, .help = ""}));
    assert_false(is_accepted("job", (typed_column){"size", COLUMN_COUNT, .help = "\033[2J"}));
    assert_false(is_accepted("job", (typed_column){"state", COLUMN_CHOICE, .help = ""}));
    assert_false(
        is_accepted("job", (typed_column){"text", COLUMN_TEXT, .help = "", .is_summed = true}));
    assert_false(
        is_accepted("job", (typed_column){"end", COLUMN_TEXT, .help = "", .key = KEY_END}));
}

TEST(a_page_of_long_texts_has_fewer_events) {
    enum { TEXT_BYTES = 3 << 20, COUNT = 24 };
    char *text = memset(jd_alloc(1, TEXT_BYTES + 1), 'x', TEXT_BYTES);
    written_trace made = start_writing((writer_options){0});
    for (int64_t time = COUNT; time-- > 0;)
        writer_event(made.writer, &message_events, &(trace_message){time, .text = text});
    free(text);
    trace *file = finish_writing(&made, COUNT);
    query asking = query_start(file, NULL);
    event_page page =
        search_events(&asking, &message_events, (event_filter){.range = ALL_TIME}, COUNT);
    assert_true(page.has_more);
    assert_int_equal(page.events.count, EVENT_PAGE_BYTES / TEXT_BYTES);
    assert_int_equal(ARRAY_LAST(page.events).start, page.events.count - 1);
    event_page_free(&page);
    query_end(&asking);
    trace_close(file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROPERTY(a_range_has_its_events_and_their_sums, 20),
        PROPERTY(a_cut_follows_the_rule_of_the_kind, 20),
        PROPERTY(another_release_reads_the_columns_that_both_have, 2),
        PROPERTY(a_dense_kind_keeps_every_bit, 100),
        cmocka_unit_test(a_malformed_schema_is_refused),
        cmocka_unit_test(a_page_of_long_texts_has_fewer_events),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
