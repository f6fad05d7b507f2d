// Gives ends to the zones that are open where a trace stops short, in blocks of its scratch file.
#include "store/trace_private.h"
#include "store/walk.h"

// Of the block that would have followed `last`, only what it inherits: the ends are added later.
static block block_after(block *last) {
    block next = {
        .track = last->track, .kind = last->kind, .previous = ARRAY_LAST(last->edges).time};
    next.before = last->before + last->ends;
    block_encoder encoder = {0};
    encode_zones(&encoder, last);
    block_inherit(&next, &encoder);
    block_encoder_free(&encoder);
    return next;
}

static void update_end(query *asking, uint32_t track, track_end *end) {
    track_walk walk;
    walk_start(&walk, asking, track, ALL_TIME, WALK_BACKWARD);
    while (walk_step(&walk)) {
        if (walk.row) continue;
        if (walk.at->place.offset == end->last_block) break;
        if (!walk_read(&walk, READ_WHOLE, &asking->content)) continue;
        block_free(&end->after);
        *end = (track_end){walk.at->place.offset, block_after(&asking->content)};
        break;
    }
    walk_end(&walk);
}

uint64_t trace_cut_open_zones(trace *file, int64_t time, track_ends *ends) {
    // Reading a node may rebuild it, so all reading is done before this index is begun.
    query asking = query_start(file, NULL);
    for (size_t i = 0, open = 0; i < file->top.rows.count; i++) {
        const node_row *row = &file->top.rows.items[i];
        if (!holds_zones(catalog_get_track(&file->catalog, row->track))) continue;
        ARRAY_COVER(*ends, row->track);
        track_end *end = &ends->items[row->track];
        update_end(&asking, row->track, end);
        if ((open += end->after.inherited.count) <= OPEN_AT_ONCE_LIMIT) continue;
        trace_note_damage(file, end->last_block);
        break;
    }
    query_end(&asking);

    indexer *index = NULL;
    block_encoder encoder = {0};
    for (size_t track = 0; track < ends->count; track++) {
        block *next = &ends->items[track].after;
        if (!next->inherited.count) continue;
        if (!index) index = trace_start_index(file);
        next->edges.count = 0;
        for (size_t depth = next->inherited.count; depth-- > 0;)
            ARRAY_PUSH(next->edges, (edge){GREATER(time, next->previous),
                                           next->inherited.items[depth].site, EDGE_CUT});
        indexer_add(index, block_write(&encoder, &file->scratch, next), next);
    }
    block_encoder_free(&encoder);
    return trace_finish_index(file, index);
}

void track_ends_free(track_ends *ends) {
    for (size_t track = 0; track < ends->count; track++) block_free(&ends->items[track].after);
    ARRAY_FREE(*ends);
}
