// The stacks that a program has attached to zones and messages, in SQL and for the page.
#include "analysis/arguments.h"
#include "answers/columns.h"
#include "features/call_stacks/rows.h"
#include "features/call_stacks/wrappers.h"
#include "features/sampling/stack_frames.h"

// ---- Tables

static table_cell shown_stack_id(cell_reader *reader, const void *stack) {
    uint32_t id = stack_without_wrappers(reader->all, *(const uint32_t *)stack);
    return id ? integer_cell(id) : NULL_CELL;
}

static table_cell shown_stack_text(cell_reader *reader, const void *stack) {
    static const typed_column column = {"stack", COLUMN_STACK, FIELD(id_row, id), .help = ""};
    id_row shown = {stack_without_wrappers(reader->all, *(const uint32_t *)stack)};
    return read_cell(reader, &column, &shown);
}

static trace_argument as_argument(const stack_of_zone *row) {
    return (trace_argument){row->start, row->track, row->depth, .owner = row->owner};
}

static table_cell zone_number_of_stack(cell_reader *reader, const void *row) {
    trace_argument argument = as_argument(row);
    return argument_zone_number(reader, &argument);
}

// clang-format off
#define SHOWN_STACK_COLUMNS(row)                                                                   \
    {"stack_id", COLUMN_ID, FIELD(row, stack), "the stack, for stack_frame()",                     \
     .compute = shown_stack_id},                                                                   \
    {"stack", COLUMN_TEXT, FIELD(row, stack),                                                      \
     "the functions of that, outermost first, with semicolons between them",                       \
     .compute = shown_stack_text}
// clang-format on

static const typed_column zone_table_columns[] = {
    {"track_id", COLUMN_TRACK, FIELD(stack_of_zone, track), "the track of its zone",
     .key = KEY_TRACK},
    {"start_ns", COLUMN_TIME, FIELD(stack_of_zone, start), "the start of its zone",
     .key = KEY_START},
    {"depth", COLUMN_INTEGER, FIELD(stack_of_zone, depth), .help = "the depth of its zone"},
    {"zone_number", COLUMN_INTEGER, WHOLE_ROW, "the number of its zone",
     .compute = zone_number_of_stack},
    SHOWN_STACK_COLUMNS(stack_of_zone),
    {0},
};

static const trace_table zone_stack_table = {
    .name = "zone_stack",
    .purpose = "Stacks attached to zones; track_id and zone_number identify the zone",
    .view = {.columns = zone_table_columns},
    .source = &stored_rows,
    .events = &zone_stack_events,
};

static const typed_column message_table_columns[] = {
    {"track_id", COLUMN_TRACK, FIELD(stack_of_message, thread), "the thread of its message",
     .key = KEY_TRACK},
    {"time_ns", COLUMN_TIME, FIELD(stack_of_message, time), "the time of its message",
     .key = KEY_START},
    SHOWN_STACK_COLUMNS(stack_of_message),
    {0},
};

static const trace_table message_stack_table = {
    .name = "message_stack",
    .purpose = "Stacks attached to messages; track_id and time_ns identify the message",
    .view = {.columns = message_table_columns},
    .source = &stored_rows,
    .events = &message_stack_events,
};

// ---- The route

enum { STACKS_LISTED = 8 };

// In the order of the parameter's choices.
enum { OF_ZONE, OF_MESSAGE };

// A zone is given as `api/zone` has described it, and a message by its track and time.
typedef struct {
    int of;
    optional_number track, from, duration, depth, number;
} stack_owner;

static void put_shown_stack(const question *asked, uint32_t stack) {
    jd_begin_object(asked->out, NULL);
    put_stack(asked, stack_without_wrappers(asked->all, stack));
    jd_end(asked->out);
}

static void put_stacks_of_zone(const question *asked, const stack_owner *owner) {
    int64_t start = owner->from.value;
    trace_zone zone = {start, start + owner->duration.value, .track = (uint32_t)owner->track.value,
                       .depth = (uint32_t)owner->depth.value,
                       .number = (uint64_t)owner->number.value};
    if (!holds_zones(catalog_get_track(asked->all, zone.track))) return;
    argument_claim claim = find_claim(asked->asking, &zone);
    size_t listed = 0;
    event_cursor cursor;
    event_cursor_start(&cursor, asked->asking, &zone_stack_events, (time_range){start, start + 1},
                       WALK_FORWARD);
    for (const stack_of_zone *next;
         listed < STACKS_LISTED && (next = event_cursor_next(&cursor));) {
        trace_argument argument = as_argument(next);
        if (!is_claimed(&claim, &argument)) continue;
        put_shown_stack(asked, next->stack);
        listed++;
    }
    event_cursor_end(&cursor);
}

static void put_stack_of_message(const question *asked, const stack_owner *owner) {
    int64_t time = owner->from.value;
    event_cursor cursor;
    event_cursor_start(&cursor, asked->asking, &message_stack_events, (time_range){time, time + 1},
                       WALK_FORWARD);
    const stack_of_message *found = event_cursor_next(&cursor);
    while (found && found->thread != owner->track.value) found = event_cursor_next(&cursor);
    if (found) put_shown_stack(asked, found->stack);
    event_cursor_end(&cursor);
}

static bool give_attached_stacks(const question *asked, jd_error *error) {
    (void)error;
    const stack_owner *owner = asked->options;
    jd_begin_object(asked->out, NULL);
    jd_begin_list(asked->out, "stacks");
    if (owner->of == OF_ZONE) put_stacks_of_zone(asked, owner);
    else put_stack_of_message(asked, owner);
    jd_end(asked->out);
    jd_end(asked->out);
    return true;
}

static const flag owner_parameters[] = {
    {"--of", FLAG_CHOICE, offsetof(stack_owner, of), .value_name = "zone|message"},
    {"--track", FLAG_COUNT, offsetof(stack_owner, track), .most = TRACK_LIMIT, .is_required = true},
    {"--from", FLAG_COUNT, offsetof(stack_owner, from), .most = TIME_LIMIT - 1,
     .is_required = true},
    {"--dur", FLAG_COUNT, offsetof(stack_owner, duration), .most = TIME_LIMIT},
    {"--depth", FLAG_COUNT, offsetof(stack_owner, depth), .most = DEPTH_LIMIT - 1},
    {"--number", FLAG_COUNT, offsetof(stack_owner, number), .most = TIME_LIMIT},
    {0},
};

static const answer attached_stacks_route = {"attached_stacks", give_attached_stacks,
                                             PARAMETERS(owner_parameters, stack_owner, 0)};

// ---- The feature

static void tell_of_stacks(const question *asked) {
    const trace *file = asked->asking->file;
    jd_put_value(asked->out, "has_zone_stacks",
                 boolean_cell(trace_event_count(file, &zone_stack_events)));
    jd_put_value(asked->out, "has_message_stacks",
                 boolean_cell(trace_event_count(file, &message_stack_events)));
}

extern const struct record_reader call_stack_reader;

const feature call_stack_feature = {
    .tables = {&zone_stack_table, &message_stack_table},
    .routes = {&attached_stacks_route},
    .records = &call_stack_reader,
    .describe_trace = tell_of_stacks,
};
