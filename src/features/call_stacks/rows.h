// How a trace holds the stacks that a program has attached to its zones and messages.
//
// A row is written once its stack has been named. The stack is stored whole, with the frames of any
// wrapper, since those may get their names only from `judder symbolize`.
#ifndef JUDDER_FEATURES_CALL_STACKS_ROWS_H
#define JUDDER_FEATURES_CALL_STACKS_ROWS_H

#include "store/events/kind.h"

typedef struct {
    int64_t start; // of its zone, as are the next two
    uint32_t track, depth;
    uint32_t owner; // as in a trace_argument
    uint32_t stack;
} stack_of_zone;

typedef struct {
    int64_t time; // of its message, as is the next
    uint32_t thread;
    uint32_t stack;
} stack_of_message;

extern const event_kind zone_stack_events, message_stack_events;

#endif
