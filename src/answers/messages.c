// Logged messages, and bookmarks.
#include "analysis/notes.h"
#include "answers/columns.h"

enum { LOG_PAGE_LIMIT = 10000, TOOLTIP_TEXT_SIZE = 1024 };

// clang-format off
#define MESSAGE_COLUMNS(row, thread, level)                                                        \
    {"track_id", COLUMN_TRACK, FIELD(row, thread), "the thread that it is from", .key = KEY_TRACK},\
    {"time_ns", COLUMN_TIME, FIELD(row, time), "when it was made", "time", KEY_START},             \
    {"level", COLUMN_TEXT, FIELD(row, level), "'debug', 'info', 'warning' or 'error'", "level",    \
     .name_of = level_name},                                                                       \
    {"text", COLUMN_TEXT, FIELD(row, text), "what it says", "last messages"}
// clang-format on

const typed_column message_columns[] = {
    MESSAGE_COLUMNS(log_message, thread, level), THREAD_COLUMNS(log_message, thread), {0}};
static const typed_column note_columns[] = {MESSAGE_COLUMNS(trace_note, track, tag), {0}};

static bool is_log(track_kind kind) { return kind == TRACK_LOG; }

static const trace_table message_table = {
    .name = "message",
    .purpose = "Logged messages",
    .view = {.columns = note_columns},
    .source = &stored_rows,
    .reads = is_log,
};

static bool holds_bookmarks(track_kind kind) { return kind == TRACK_BOOKMARKS; }

static const trace_table bookmark_table = {
    .name = "bookmark",
    .purpose = "Marked moments",
    .view = {note_columns, .names = "track_id time_ns text"},
    .source = &stored_rows,
    .reads = holds_bookmarks,
};

// ---- Routes

typedef struct {
    int level; // the least
    const char *text;
    optional_number skip;
} log_options;

static const flag parameters[] = {
    {"--level", FLAG_CHOICE, offsetof(log_options, level),
     .value_name = "debug|info|warning|error"},
    {"--text", FLAG_TEXT, .field = offsetof(log_options, text)},
    {"--skip", FLAG_COUNT, offsetof(log_options, skip), .most = UINT32_MAX},
    {0},
};

static const table_view reply_view = {message_columns, "time_ns track_id level text",
                                      .never_null = "track_id"};

static bool give_log(const question *asked, jd_error *error) {
    (void)error;
    const log_options *options = asked->options;
    log_filter filter = {asked->range, &asked->tracks, (uint32_t)options->level, options->text,
                         (uint32_t)options->skip.value};
    log_page page = search_log(asked->asking, filter, LOG_PAGE_LIMIT);
    table_writer writer;
    jd_begin_object(asked->out, NULL);
    begin_table(&writer, asked->asking, asked->out, "messages", &reply_view);
    size_t count = 0;
    for (; count < page.messages.count && has_room(asked); count++)
        put_row(&writer, &page.messages.items[count], sizeof(log_message));
    end_table(&writer);
    jd_put_value(asked->out, "more", boolean_cell(page.has_more || count < page.messages.count));
    jd_end(asked->out);
    log_page_free(&page);
    return true;
}

static const answer log_route = {
    "log",
    give_log,
    PARAMETERS(parameters, log_options, 0),
    .takes_range = true,
    .suits = is_public_zone_kind,
    .suits_by_default = is_thread_kind,
    .is_slow = true,
};

// The first in the window that has at least the level, for a tooltip.
static bool give_message(const question *asked, jd_error *error) {
    (void)error;
    const log_options *options = asked->options;
    note_cursor cursor;
    note_cursor_start(&cursor, asked->asking, TRACK_LOG, asked->range, WALK_FORWARD);
    const trace_note *found = note_cursor_next(&cursor);
    while (found && found->tag < (uint32_t)options->level) found = note_cursor_next(&cursor);
    log_message message = {0};
    if (found) {
        trace_note cut = *found;
        cut.text_size = LESSER(cut.text_size, TOOLTIP_TEXT_SIZE);
        message = log_message_of(&cut);
    }
    put_object(asked, NULL, &reply_view, found ? &message : NULL);
    free(message.text);
    note_cursor_end(&cursor);
    return true;
}

static const answer message_route = {"message", give_message,
                                     PARAMETERS(parameters, log_options, 0), .takes_range = true};

const feature message_feature = {
    .tables = {&message_table, &bookmark_table},
    .routes = {&log_route, &message_route},
};
