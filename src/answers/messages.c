// Logged messages, and bookmarks.
#include "answers/events.h"
#include "base/utf8.h"

enum { TOOLTIP_TEXT_SIZE = 1024 };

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

static table_view reply_view(void) {
    return (table_view){message_events.columns, "time_ns track_id level text",
                        .never_null = "track_id"};
}

static bool give_log(const question *asked, jd_error *error) {
    (void)error;
    const log_options *options = asked->options;
    event_filter filter = {asked->range, &asked->tracks, (uint32_t)options->level, options->text,
                           (uint64_t)options->skip.value};
    table_view view = reply_view();
    jd_begin_object(asked->out, NULL);
    put_event_page(asked, "messages", &message_events, &view, filter);
    jd_end(asked->out);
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
    trace_message message = {0};
    if (found) {
        jd_utf8_mend(text, found->text, LESSER(strlen(found->text), TOOLTIP_TEXT_SIZE));
        message = (trace_message){found->time, found->thread, found->level, .text = text};
    }
    table_view view = reply_view();
    put_object(asked, NULL, &view, found ? &message : NULL);
    event_cursor_end(&cursor);
    return true;
}

static const answer message_route = {"message", give_message,
                                     PARAMETERS(parameters, log_options, 0), .takes_range = true};

const feature message_feature = {
    .events = {&message_events, &bookmark_events},
    .routes = {&log_route, &message_route},
};
