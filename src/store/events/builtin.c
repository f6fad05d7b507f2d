#include "store/events/builtin.h"

static const char *const levels[] = {"debug", "info", "warning", "error", NULL};

const char *level_name(uint32_t level) { return levels[LESSER(level, COUNT_OF(levels) - 2)]; }

static const typed_column message_columns[] = {
    {"track_id", COLUMN_TRACK, FIELD(trace_message, thread), "the thread that it is from",
     .key = KEY_TRACK},
    {"time_ns", COLUMN_TIME, FIELD(trace_message, time), "when it was made", .key = KEY_START},
    {"level", COLUMN_CHOICE, FIELD(trace_message, level), "'debug', 'info', 'warning' or 'error'",
     .choices = levels},
    {"text", COLUMN_TEXT, FIELD(trace_message, text), .help = "what it says"},
    {0},
};

const event_kind message_events = {"message", "Logged messages", message_columns,
                                   sizeof(trace_message), .track_kind = TRACK_LOG};

static const typed_column bookmark_columns[] = {
    {"track_id", COLUMN_TRACK, FIELD(trace_message, thread), "the thread that it is from",
     .key = KEY_TRACK},
    {"time_ns", COLUMN_TIME, FIELD(trace_message, time), "when it was made", .key = KEY_START},
    {"text", COLUMN_TEXT, FIELD(trace_message, text), .help = "what it says"},
    {0},
};

const event_kind bookmark_events = {"bookmark", "Marked moments", bookmark_columns,
                                    sizeof(trace_message), .track_kind = TRACK_BOOKMARKS};

static const typed_column flow_columns[] = {
    {"name", COLUMN_STRING, FIELD(trace_flow, name), .help = "its name"},
    {"from_track_id", COLUMN_TRACK, FIELD(trace_flow, from_track), "the track that it leaves",
     .key = KEY_TRACK},
    {"from_ns", COLUMN_TIME, FIELD(trace_flow, start), "when it leaves", .key = KEY_START},
    {"to_track_id", COLUMN_TRACK, FIELD(trace_flow, to_track), .help = "the track that it reaches"},
    {"to_ns", COLUMN_TIME, FIELD(trace_flow, end), "when it arrives", .key = KEY_END},
    {0},
};

const event_kind flow_events = {"flow", "Arrows from one zone to another", flow_columns,
                                sizeof(trace_flow), .track_kind = TRACK_FLOWS};

static const typed_column system_columns[] = {
    {"track_id", COLUMN_TRACK, FIELD(trace_system_event, thread), "the thread that did it",
     .key = KEY_TRACK},
    {"time_ns", COLUMN_TIME, FIELD(trace_system_event, time), "when it did", .key = KEY_START},
    {"system", COLUMN_STRING, FIELD(trace_system_event, name), "the name of the system",
     .in_cut = IN_CUT_IDENTIFIES},
    {"event", COLUMN_CHOICE, FIELD(trace_system_event, event),
     "'registered', 'unregistered', 'on' or 'off'",
     .choices = CHOICES("registered", "unregistered", "on", "off", "unknown")},
    {0},
};

// What was switched before a cut holds in it.
const event_kind system_events = {"system_event",     "When systems came, went and were switched",
                                  system_columns,     sizeof(trace_system_event),
                                  CUT_CARRIES,        .is_internal = true,
                                  .is_ambient = true, .track_kind = TRACK_SYSTEMS};

static const typed_column argument_columns[] = {
    {"track_id", COLUMN_TRACK, FIELD(trace_argument, track), "the track of its zone",
     .key = KEY_TRACK},
    {"start_ns", COLUMN_TIME, FIELD(trace_argument, start), "the start of its zone",
     .key = KEY_START},
    {"depth", COLUMN_INTEGER, FIELD(trace_argument, depth), .help = "the depth of its zone"},
    {"owner", COLUMN_INTEGER, FIELD(trace_argument, owner), .help = "which such zone it is"},
    {"key", COLUMN_STRING, FIELD(trace_argument, key), .help = "its name"},
    {"type", COLUMN_CHOICE, FIELD(trace_argument, type), "the column that has its value",
     .choices = CHOICES("integer", "real", "text")},
    {"integer", COLUMN_INTEGER, FIELD(trace_argument, integer), .help = "an exact integer"},
    {"real", COLUMN_REAL, FIELD(trace_argument, real), .help = "a real"},
    {"text", COLUMN_TEXT, FIELD(trace_argument, text), .help = "text"},
    {0},
};

const event_kind argument_events = {"argument",          "Values attached to zones",
                                    argument_columns,    sizeof(trace_argument),
                                    .is_internal = true, .track_kind = TRACK_ARGUMENTS};

static const typed_column fence_columns[] = {
    {"track_id", COLUMN_TRACK, FIELD(fence_record, track), "the queue or thread that acts",
     .key = KEY_TRACK},
    {"time_ns", COLUMN_TIME, FIELD(fence_record, time), "when it does", .key = KEY_START},
    {"action", COLUMN_CHOICE, FIELD(fence_record, action), "what it does",
     .choices = CHOICES("signal", "wait", "wait_with_past"), .in_cut = IN_CUT_EXCLUDES},
    {"name", COLUMN_STRING, FIELD(fence_record, name), .help = "the name of the fence"},
    {"fence", COLUMN_INTEGER, FIELD(fence_record, fence), "its id in its process",
     .in_cut = IN_CUT_IDENTIFIES},
    {"value", COLUMN_UNSIGNED, FIELD(fence_record, value), "the value signalled or awaited",
     .in_cut = IN_CUT_RANKS},
    {0},
};

// A fence that was signalled before a cut releases waits in it.
const event_kind fence_actions = {"fence_action",
                                  "Signals of fences, and waits for them",
                                  fence_columns,
                                  sizeof(fence_record),
                                  CUT_CARRIES,
                                  .is_internal = true,
                                  .track_kind = TRACK_FENCES};

const char *const wait_outcomes[] = {"acquired", "gave_up", "unfinished", NULL};

static const typed_column wait_columns[] = {
    {"lock", COLUMN_STRING, FIELD(lock_wait, name), .help = "the name of the lock"},
    {"waiter_track_id", COLUMN_TRACK, FIELD(lock_wait, thread), "the thread that waited",
     .key = KEY_TRACK},
    {"start_ns", COLUMN_TIME, FIELD(lock_wait, start), "when the wait began", .key = KEY_START},
    {"end_ns", COLUMN_TIME, FIELD(lock_wait, end), "when it ended", .key = KEY_END},
    {"holder_track_id", COLUMN_TRACK, FIELD(lock_wait, holder), .help = "who had the lock"},
    {"released_ns", COLUMN_TIME, FIELD(lock_wait, released), .help = "when that hold ended"},
    {"outcome", COLUMN_CHOICE, FIELD(lock_wait, outcome), "how the wait ended",
     .choices = wait_outcomes, .in_cut = IN_CUT_MARKS_END},
    {0},
};

const event_kind lock_wait_events = {"lock_wait",
                                     "Waits for locks, each with its holder",
                                     wait_columns,
                                     sizeof(lock_wait),
                                     CUT_CLIPS,
                                     .is_internal = true,
                                     .track_kind = TRACK_LOCK_WAITS};

const event_kind *builtin_events(track_kind kind) {
    static const event_kind *const kinds[] = {&message_events,  &bookmark_events, &flow_events,
                                              &system_events,   &argument_events, &fence_actions,
                                              &lock_wait_events};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i]->track_kind == kind) return kinds[i];
    return NULL;
}
