// What the program itself said during a frame: arguments of zones, messages and bookmarks.
#include <inttypes.h>

#include "analysis/arguments.h"
#include "analysis/explain/inquiry.h"
#include "analysis/notes.h"

enum { NOTES_KEPT = 8 };

void visit_notes(query *asking, track_kind kind, time_range range,
                 void (*take)(void *context, const trace_note *note), void *context) {
    note_cursor cursor;
    note_cursor_start(&cursor, asking, kind, range, WALK_FORWARD);
    for (const trace_note *note; (note = note_cursor_next(&cursor));)
        if (jd_overlaps(range, note->time, note->end)) take(context, note);
    note_cursor_end(&cursor);
}

// Keeps the notes of the lowest ranks, and of those the earliest. NULL if this is not among them.
static frame_note *keep(frame_notes *notes, const trace_note *note, size_t rank) {
    size_t place = notes->count;
    while (place &&
           (notes->items[place - 1].rank > rank ||
            (notes->items[place - 1].rank == rank && notes->items[place - 1].time > note->time)))
        place--;
    if (place == NOTES_KEPT) return NULL;
    if (notes->count == NOTES_KEPT) free(notes->items[--notes->count].text.items);
    ARRAY_PUSH(*notes, (frame_note){0});
    memmove(notes->items + place + 1, notes->items + place,
            (notes->count - 1 - place) * sizeof *notes->items);
    notes->items[place] = (frame_note){.time = note->time, .track = note->track, .rank = rank};
    return &notes->items[place];
}

static void take_text(void *notes, const trace_note *note) {
    frame_note *kept = keep(notes, note, UINT32_MAX - note->tag);
    if (!kept) return;
    kept->level = note->tag;
    jd_put_format(&kept->text, "%.*s", (int)note->text_size, note->text);
}

// ---- Arguments

typedef struct {
    const explanation *answer;
    zone_array telling; // each cause's longest call and the zones around it, innermost first
    ARRAY(argument_claim) claims; // of those
    frame_notes *kept;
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

static void take_argument(void *context, const trace_note *note) {
    argument_search *search = context;
    size_t rank = 0;
    while (rank < search->claims.count && !is_claimed(&search->claims.items[rank], note)) rank++;
    bool is_telling = rank < search->telling.count;
    if (!is_telling &&
        (note->track != search->answer->thread || note->time < search->answer->frame.time.from))
        return;
    frame_note *kept = keep(search->kept, note, is_telling ? rank : RANK_OF_BYSTANDER);
    if (!kept) return;
    kept->key = note->name;
    kept->depth = note->depth;
    kept->owner = note->owner;
    double real;
    memcpy(&real, &note->value, sizeof real);
    if (note->tag == ARGUMENT_INT) jd_put_format(&kept->text, "%" PRId64, (int64_t)note->value);
    else if (note->tag == ARGUMENT_DOUBLE) jd_put_format(&kept->text, "%.15g", real);
    else jd_put_format(&kept->text, "%.*s", (int)note->text_size, note->text);
}

static void find_arguments(inquiry *self, explanation *answer) {
    if (!trace_find_track(self->asking->file, TRACK_ARGUMENTS)) return;
    argument_search search = {.answer = answer, .kept = &answer->arguments};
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
    visit_notes(self->asking, TRACK_ARGUMENTS, range, take_argument, &search);
    for (size_t i = 0; i < answer->arguments.count; i++) {
        frame_note *argument = &answer->arguments.items[i];
        trace_zone zone;
        trace_note note = {.time = argument->time,
                           .track = argument->track,
                           .depth = argument->depth,
                           .owner = argument->owner};
        if (find_owner(self->asking, &note, &zone)) argument->zone = zone.site;
    }
    ARRAY_FREE(search.telling);
    ARRAY_FREE(search.claims);
}

void find_notes(inquiry *self, explanation *answer) {
    find_arguments(self, answer);
    visit_notes(self->asking, TRACK_LOG, answer->frame.time, take_text, &answer->messages);
    visit_notes(self->asking, TRACK_BOOKMARKS, answer->frame.time, take_text, &answer->bookmarks);
}
