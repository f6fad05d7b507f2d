#include "store/state_track.h"

enum { HELD_EDGES = 1024 };

static void make_track(state_track *states) {
    catalog *all = writer_catalog(states->writer);
    const catalog_track *thread = catalog_get_track(all, states->thread);
    states->track = catalog_add_track(all, (catalog_track){.kind = TRACK_STATES,
                                                           .parent = states->thread,
                                                           .process = thread->process,
                                                           .tid = thread->tid});
    for (thread_state state = 0; state < THREAD_STATES; state++)
        states->sites[state] = catalog_add_named_site(all, thread_state_name(state));
}

static void write_edge(state_track *states, edge_kind kind, int64_t time) {
    states->since = GREATER(states->since, time);
    states->is_open = kind == EDGE_BEGIN;
    edge next = {states->since, states->sites[states->state], kind};
    if (states->holds_back) ARRAY_PUSH(states->held, next);
    else writer_edges(states->writer, states->track, &next, 1);
    if (states->held.count == HELD_EDGES) state_track_release(states);
}

bool state_track_release(state_track *states) {
    bool has_any = states->held.count > 0;
    writer_edges(states->writer, states->track, states->held.items, states->held.count);
    ARRAY_FREE(states->held);
    return has_any;
}

void state_track_enter(state_track *states, thread_state state, int64_t time) {
    if (!states->thread || (states->is_open && states->state == state)) return;
    if (!states->track) make_track(states);
    state_track_leave(states, time);
    states->state = state;
    write_edge(states, EDGE_BEGIN, time);
}

void state_track_leave(state_track *states, int64_t time) {
    if (states->is_open) write_edge(states, EDGE_END, time);
}
