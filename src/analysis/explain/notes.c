// What the program itself said during a frame: arguments of zones, messages and bookmarks.
#include <inttypes.h>

#include "analysis/arguments.h"
#include "analysis/explain/inquiry.h"
#include "base/top.h"
#include "store/events/cursor.h"

enum { NOTES_KEPT = 8 };

static int by_rank(const void *left, const void *right) {
    const frame_note *a = left, *b = right;
    if (a->rank != b->rank) return ORDER(a->rank, b->rank);
    return a->time != b->time ? ORDER(a->time, b->time) : ORDER(a->serial, b->serial);
}

// Takes over the note's text.
static void offer(frame_notes *notes, frame_note note) {
    bool is_full = notes->count == NOTES_KEPT;
    TOP_OFFER(*notes, NOTES_KEPT, by_rank, note);
    if (is_full) ARRAY_FREE(notes->items[NOTES_KEPT].text);
}

static void find_texts(query *asking, const event_kind *kind, time_range range,
                       frame_notes *notes) {
    event_cursor cursor;
    event_cursor_start(&cursor, asking, kind, range, WALK_FORWARD);
    size_t serial = 0;
    for (const trace_message *next; (next = event_cursor_next(&cursor));) {
        frame_note note = {next->time, next->thread, .level = next->level,
                           .rank = UINT32_MAX - next->level, .serial = serial++};
        jd_put_format(&note.text, "%s", next->text);
        offer(notes, note);
    }
    event_cursor_end(&cursor);
    ARRAY_SORT(*notes, by_rank);
}

// ---- Arguments

typedef struct {
    const explanation *answer;
    zone_array telling; // each cause's longest call and the zones around it, innermost first
    ARRAY(argument_claim) claims; // of those
    frame_notes *kept;
    bool takes_bystanders; // what the hooks note of other calls is no news
    size_t serial;
} argument_search;

static void add_zones_around(inquiry *self, const cause *found, zone_array *zones) {
    const trace_zone *inner = &found->zone;
    if (!inner->track) return;
    zone_filter filter = zones_overlapping((time_range){inner->start, inner->start + 1});
    filter.numbers.from = (int64_t)inner->number;
    zone_cursor cursor;
    zone_cursor_start(&cursor, self->asking, ONE_TRACK(inner->track), filter, WALK_FORWARD);
    for (const trace_zone *zone; (zone = zone_cursor_next(&cursor));) ARRAY_PUSH(*zones, *zone);
    zone_cursor_end(&cursor);
}

static void take_argument(argument_search *search, const trace_argument *argument) {
    size_t rank = 0;
    while (rank < search->claims.count && !is_claimed(&search->claims.items[rank], argument))
        rank++;
    bool is_telling = rank < search->telling.count;
    if (!is_telling && (!search->takes_bystanders || argument->track != search->answer->thread ||
                        argument->start < search->answer->frame.time.from))
        return;
    frame_note note = {argument->start,           argument->track,
                       .depth = argument->depth,  .key = argument->key,
                       .owner = argument->owner,  .rank = is_telling ? rank : RANK_OF_BYSTANDER,
                       .serial = search->serial++};
    if (argument->type == ARGUMENT_INT) jd_put_format(&note.text, "%" PRId64, argument->integer);
    else if (argument->type == ARGUMENT_DOUBLE) jd_put_format(&note.text, "%.15g", argument->real);
    else jd_put_format(&note.text, "%s", argument->text);
    offer(search->kept, note);
}

static void find_arguments(inquiry *self, explanation *answer) {
    if (!trace_find_track(self->asking->file, TRACK_ARGUMENTS)) return;
    argument_search search = {
        .answer = answer, .kept = &answer->arguments, .takes_bystanders = self->has_own_zones};
    // An argument has the time of its zone's start, which may lie before the frame.
    time_range range = answer->frame.time;
    for (size_t i = 0; i < answer->causes.count; i++) {
        const cause *found = &answer->causes.items[i];
        if (!is_worth_telling(answer, found)) break;
        add_zones_around(self, found, &search.telling);
        if (found->zone.track) range.from = LESSER(range.from, found->zone.start);
    }
    for (size_t i = 0; i < search.telling.count; i++)
        ARRAY_PUSH(search.claims, find_claim(self->asking, &search.telling.items[i]));
    int64_t reach = 16 * LESSER(length_of_range(answer->frame.time), TIME_LIMIT / 16);
    range.from = GREATER(range.from, answer->frame.time.from - reach);
    event_cursor cursor;
    event_cursor_start(&cursor, self->asking, &argument_events, range, WALK_FORWARD);
    for (const trace_argument *next; (next = event_cursor_next(&cursor));)
        take_argument(&search, next);
    event_cursor_end(&cursor);
    ARRAY_SORT(answer->arguments, by_rank);
    for (size_t i = 0; i < answer->arguments.count; i++) {
        frame_note *argument = &answer->arguments.items[i];
        trace_zone zone;
        trace_argument stored = {.start = argument->time,
                                 .track = argument->track,
                                 .depth = argument->depth,
                                 .owner = argument->owner};
        if (find_owner(self->asking, &stored, &zone)) argument->zone = zone.site;
    }
    ARRAY_FREE(search.telling);
    ARRAY_FREE(search.claims);
}

void find_notes(inquiry *self, explanation *answer) {
    find_arguments(self, answer);
    find_texts(self->asking, &message_events, answer->frame.time, &answer->messages);
    find_texts(self->asking, &bookmark_events, answer->frame.time, &answer->bookmarks);
}
