// Logged messages, and bookmarks.
#include "answers/columns.h"
#include "base/utf8.h"
#include "store/events/cursor.h"

enum { LOG_PAGE_LIMIT = 10000, TOOLTIP_TEXT_SIZE = 1024 };

const typed_column message_columns[] = {
    {"track_id", COLUMN_TRACK, FIELD(log_message, thread), .help = "the thread that it is from"},
    {"time_ns", COLUMN_TIME, FIELD(log_message, time), "when it was made", .heading = "time"},
    {"level", COLUMN_TEXT, FIELD(log_message, level), "its level", "level", .name_of = level_name},
    {"text", COLUMN_TEXT, FIELD(log_message, text), "what it says", .heading = "last messages"},
    THREAD_COLUMNS(log_message, thread),
    {0},
};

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
    event_cursor cursor;
    event_cursor_start(&cursor, asked->asking, &message_events, asked->range, WALK_FORWARD);
    const trace_message *found = event_cursor_next(&cursor);
    while (found && found->level < (uint32_t)options->level) found = event_cursor_next(&cursor);
    char text[UTF8_MENDED_SIZE(TOOLTIP_TEXT_SIZE)];
    log_message message = {0};
    if (found) {
        jd_utf8_mend(text, found->text, LESSER(strlen(found->text), TOOLTIP_TEXT_SIZE));
        message = (log_message){found->time, found->thread, found->level, .text = text};
    }
    put_object(asked, NULL, &reply_view, found ? &message : NULL);
    event_cursor_end(&cursor);
    return true;
}

static const answer message_route = {"message", give_message,
                                     PARAMETERS(parameters, log_options, 0), .takes_range = true};

const feature message_feature = {
    .events = {&message_events, &bookmark_events},
    .routes = {&log_route, &message_route},
};
