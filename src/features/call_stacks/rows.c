#include "features/call_stacks/rows.h"

static const typed_column zone_stack_columns[] = {
    {"track_id", COLUMN_TRACK, FIELD(stack_of_zone, track), "the track of its zone",
     .key = KEY_TRACK},
    {"start_ns", COLUMN_TIME, FIELD(stack_of_zone, start), "the start of its zone",
     .key = KEY_START},
    {"depth", COLUMN_INTEGER, FIELD(stack_of_zone, depth), .help = "the depth of its zone"},
    {"owner", COLUMN_INTEGER, FIELD(stack_of_zone, owner), .help = "which such zone it is"},
    {"stack", COLUMN_STACK, FIELD(stack_of_zone, stack), .help = "the functions"},
    {0},
};

const event_kind zone_stack_events = {"zone_stack", "Stacks attached to zones", zone_stack_columns,
                                      sizeof(stack_of_zone), .is_internal = true};

static const typed_column message_stack_columns[] = {
    {"track_id", COLUMN_TRACK, FIELD(stack_of_message, thread), "the thread of its message",
     .key = KEY_TRACK},
    {"time_ns", COLUMN_TIME, FIELD(stack_of_message, time), "the time of its message",
     .key = KEY_START},
    {"stack", COLUMN_STACK, FIELD(stack_of_message, stack), .help = "the functions"},
    {0},
};

const event_kind message_stack_events = {"message_stack", "Stacks attached to messages",
                                         message_stack_columns, sizeof(stack_of_message),
                                         .is_internal = true};
