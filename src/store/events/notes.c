// Reads the notes of format version 1 as events. A note had the same fields whatever its kind.
//
// A block of them has a count that is not 0. Each note then has its svar time minus that of the
// note before, svar end minus time, track, end track, depth, tag, name, svar value and bytes of
// text.
#include <string.h>

#include "base/utf8.h"
#include "store/block.h"
#include "store/events/builtin.h"

typedef struct {
    int64_t time, end;
    uint32_t track, end_track, depth, tag, name;
    int64_t value;
    jd_buffer text;
} note;

static void get_note(jd_reader *in, note *next) {
    next->time = get_time(in, next->time);
    next->end = get_time(in, next->time);
    next->track = jd_get_u32(in);
    next->end_track = jd_get_u32(in);
    next->depth = jd_get_u32(in);
    next->tag = jd_get_u32(in);
    next->name = jd_get_u32(in);
    next->value = jd_get_signed(in);
    jd_reader text = jd_get_sized(in);
    ARRAY_RESERVE(next->text, UTF8_MENDED_SIZE(jd_left(&text)));
    jd_utf8_mend((char *)next->text.items, (const char *)text.at, jd_left(&text));
}

static trace_argument argument_of(const note *old) {
    trace_argument argument = {old->time,
                               old->track,
                               old->depth,
                               .owner = old->end_track,
                               .key = old->name,
                               .type = (argument_type)old->tag,
                               .text = (const char *)old->text.items};
    if (old->tag == ARGUMENT_INT) argument.integer = old->value;
    if (old->tag == ARGUMENT_DOUBLE) memcpy(&argument.real, &old->value, sizeof argument.real);
    return argument;
}

// Its value is its end minus the holder's release.
static lock_wait lock_wait_of(const note *old) {
    int64_t end = GREATER(old->end, old->time);
    int64_t released = end - (int64_t)LESSER((uint64_t)old->value, (uint64_t)(end - old->time));
    return (lock_wait){
        old->time, end, old->name, old->track, old->end_track, released, (wait_outcome)old->tag};
}

static void add_note(event_rows *rows, const event_binding *binding, const note *old) {
    union {
        trace_message message;
        trace_flow flow;
        trace_system_event system;
        trace_argument argument;
        fence_record fence;
        lock_wait wait;
    } row;
    switch (binding->kind->track_kind) {
    case TRACK_ARGUMENTS: row.argument = argument_of(old); break;
    case TRACK_LOCK_WAITS: row.wait = lock_wait_of(old); break;
    case TRACK_FLOWS:
        row.flow = (trace_flow){old->time, old->end, old->track, old->end_track, old->name};
        break;
    case TRACK_SYSTEMS:
        row.system = (trace_system_event){old->time, old->track, old->name, old->tag};
        break;
    case TRACK_FENCES:
        row.fence = (fence_record){old->time, old->track, (fence_action)old->tag,
                                   old->name, old->depth, (uint64_t)old->value};
        break;
    default:
        row.message =
            (trace_message){old->time, old->track, old->tag, (const char *)old->text.items};
    }
    rows_add(rows, binding, &row);
}

bool decode_notes(event_rows *rows, track_kind kind, jd_reader in) {
    const event_kind *builtin = builtin_events(kind);
    if (!builtin) return false;
    event_binding binding;
    bind_events(&binding, builtin, rows->schema);
    note next = {0};
    for (size_t left = jd_get_upto(&in, BLOCK_ITEMS_LIMIT); left > 0 && !in.failed; left--) {
        get_note(&in, &next);
        add_note(rows, &binding, &next);
    }
    ARRAY_FREE(next.text);
    return !in.failed;
}
