#include "features/sampling/crashes.h"

#include <stdio.h>
#include <string.h>

#include "answers/columns.h"
#include "base/top.h"
#include "features/sampling/own_code.h"
#include "features/sampling/stack_frames.h"
#include "store/events/cursor.h"

static int earliest_first(const void *left, const void *right) {
    const thread_crash *a = left;
    const thread_crash *b = right;
    return a->time != b->time ? ORDER(a->time, b->time) : ORDER(a->thread, b->thread);
}

crash_list list_crashes(query *asking, size_t most) {
    crash_list crashes = {0};
    event_cursor cursor;
    event_cursor_start(&cursor, asking, &crash_events, ALL_TIME, WALK_FORWARD);
    for (const thread_crash *crash; (crash = event_cursor_next(&cursor));)
        TOP_OFFER(crashes, most, earliest_first, *crash);
    event_cursor_end(&cursor);
    ARRAY_SORT(crashes, earliest_first);
    return crashes;
}

static void put_place(jd_buffer *text, const catalog *all, uint32_t stack) {
    const catalog_location *location = catalog_stack_location(all, stack);
    const char *file = catalog_string(all, location->file);
    const char *slash = strrchr(file, '/');
    jd_put_format(text, " in %s", catalog_site_name(all, location->site));
    if (location->line) jd_put_format(text, " (%s:%u)", slash ? slash + 1 : file, location->line);
}

char *describe_crash(const catalog *all, const thread_crash *crash) {
    const catalog_track *thread = catalog_get_track(all, crash->thread);
    const char *program = catalog_string(all, catalog_get_process(all, thread->process)->name);
    uint32_t own = own_part_of_stack(all, crash->stack);
    char label[THREAD_LABEL_SIZE];
    jd_buffer text = {0};
    jd_put_format(&text, "%s crashed with %s", *program ? program : "a program",
                  catalog_string(all, crash->signal));
    if (crash->stack) put_place(&text, all, own ? own : crash->stack);
    jd_put_format(&text, ", on %s", catalog_thread_label(all, crash->thread, label));
    return (char *)text.items;
}

// As text, since a page would round it as a number.
static table_cell address_text(cell_reader *reader, const void *address) {
    unsigned long long value = *(const uint64_t *)address;
    snprintf(reader->text, sizeof reader->text, "0x%llx", value);
    return value ? jd_text_cell(reader->text) : NULL_CELL;
}

static const typed_column crash_columns[] = {
    {"process", COLUMN_STRING, OF_PROCESS(thread_crash, thread, name), .help = "its program"},
    {"pid", COLUMN_INTEGER, OF_PROCESS(thread_crash, thread, pid), "the id of that", "pid"},
    {"track_id", COLUMN_TRACK, FIELD(thread_crash, thread), .help = "the thread that crashed"},
    {"thread", COLUMN_THREAD_NAME, FIELD(thread_crash, thread), .help = "the name of that"},
    {"tid", COLUMN_INTEGER, OF_TRACK(thread_crash, thread, tid), "the id of that", "tid"},
    {"time_ns", COLUMN_TIME, FIELD(thread_crash, time), "when it crashed", "at"},
    {"signal", COLUMN_STRING, FIELD(thread_crash, signal), .help = "such as 'SIGSEGV'"},
    {"address", COLUMN_TEXT, FIELD(thread_crash, address), "that could not be reached or run",
     "address", .is_optional = true, .compute = address_text},
    {0},
};

static void put_crash(const question *asked, const thread_crash *crash) {
    char *sentence = describe_crash(asked->all, crash);
    jd_put_words(asked->out, "\n");
    jd_put_name(asked->out, sentence);
    jd_put_words(asked->out, "\n");
    jd_begin_object(asked->out, NULL);
    put_record(asked->asking, asked->out, &(table_view){.columns = crash_columns}, crash);
    jd_put_value(asked->out, "text", jd_text_cell(sentence));
    if (crash->stack) jd_put_words(asked->out, "\n");
    put_stack(asked, crash->stack);
    jd_end(asked->out);
    free(sentence);
}

void put_crashes(const question *asked) {
    crash_list crashes = list_crashes(asked->asking, ROWS_IN_OVERVIEW);
    jd_begin_list(asked->out, "crashes");
    for (size_t i = 0; i < crashes.count; i++) put_crash(asked, &crashes.items[i]);
    jd_end(asked->out);
    if (trace_event_count(asked->asking->file, &crash_events) > ROWS_IN_OVERVIEW)
        jd_put_words(asked->out, "\nThere are more crashes: see 'judder events --kind crash'.\n");
    ARRAY_FREE(crashes);
}

static bool give_crashes(const question *asked, jd_error *error) {
    (void)error;
    jd_begin_object(asked->out, NULL);
    put_crashes(asked);
    jd_end(asked->out);
    return true;
}

const answer crashes_route = {"crashes", .give = give_crashes};
