#include "record/sampling/linux/thread_tracks.h"

#include <string.h>

enum { RELEASES_PER_SWEEP = 12, ENDED_LIMIT = 4096 };

static thread_registry *registry_of(const thread_tracks *tracks) {
    return &writer_catalog(tracks->writer)->threads;
}

static void end_tracks(tracked_thread *thread, int64_t time) {
    state_track_leave(&thread->states, time);
    state_track_release(&thread->states);
    flame_chart_finish(&thread->stacks);
}

// Moves over to the track that the registry has for the thread, if that is another.
static void follow_registry(thread_tracks *tracks, tracked_thread *thread) {
    uint32_t track = thread_registry_find(registry_of(tracks), thread->id.pid, thread->id.tid);
    if (track == thread->states.thread) return;
    end_tracks(thread, thread->since);
    thread->states = (state_track){.writer = tracks->writer, .thread = track, .holds_back = true};
    thread->stacks = (flame_chart){.writer = tracks->writer};
    if (thread->has_state) state_track_enter(&thread->states, thread->state, thread->since);
}

tracked_thread *find_tracked_thread(const thread_tracks *tracks, thread_id id) {
    uint64_t place = jd_map_get(&tracks->places, id.tid);
    return place ? tracks->all.items[place - 1] : NULL;
}

tracked_thread *tracked_thread_of(thread_tracks *tracks, thread_id id) {
    tracked_thread *thread = find_tracked_thread(tracks, id);
    if (!thread) {
        thread = jd_alloc(1, sizeof *thread);
        *thread = (tracked_thread){.id = id, .place = tracks->all.count};
        ARRAY_PUSH(tracks->all, thread);
        jd_map_put(&tracks->places, id.tid, tracks->all.count);
        jd_map_put(&tracks->thread_counts, id.pid, jd_map_get(&tracks->thread_counts, id.pid) + 1);
    }
    follow_registry(tracks, thread);
    return thread;
}

void end_tracked_thread(thread_tracks *tracks, tracked_thread *thread, int64_t time) {
    thread_id id = thread->id;
    end_tracks(thread, time);
    if (tracks->ended.count > ENDED_LIMIT) jd_map_free(&tracks->ended);
    if (thread->states.thread) jd_map_put(&tracks->ended, id.tid, thread->states.thread);
    thread_registry_remove(registry_of(tracks), id.pid, id.tid);
    tracked_thread *last = tracks->all.items[--tracks->all.count];
    last->place = thread->place;
    tracks->all.items[last->place] = last;
    jd_map_put(&tracks->places, last->id.tid, last->place + 1);
    jd_map_take(&tracks->places, id.tid);
    uint64_t others = jd_map_take(&tracks->thread_counts, id.pid) - 1;
    if (others) jd_map_put(&tracks->thread_counts, id.pid, others);
    else thread_registry_remove(registry_of(tracks), id.pid, 0);
    free(thread);
}

// ---- Threads that no client speaks for

// Every thread starts out with its program's name, which says nothing.
static void write_names(thread_tracks *tracks, const tracked_thread *thread) {
    catalog *all = writer_catalog(tracks->writer);
    uint32_t id = thread_registry_unclaimed(&all->threads, thread->id.pid, 0);
    if (id) {
        catalog_process process = *catalog_get_process(all, id);
        process.name = catalog_add_string(all, thread->process_name);
        catalog_set_process(all, id, process);
    }
    id = thread_registry_unclaimed(&all->threads, thread->id.pid, thread->id.tid);
    if (!id) return;
    catalog_track track = *catalog_get_track(all, id);
    bool has_own_name = strcmp(thread->name, thread->process_name) != 0;
    track.name = has_own_name                       ? catalog_add_string(all, thread->name)
                 : thread->id.tid == thread->id.pid ? catalog_add_string(all, "Main")
                                                    : 0;
    catalog_set_track(all, id, track);
}

void rename_thread(thread_tracks *tracks, tracked_thread *thread, const char *name,
                   const char *process_name) {
    memcpy(thread->name, name, KERNEL_NAME_SIZE);
    memcpy(thread->process_name, process_name, KERNEL_NAME_SIZE);
    write_names(tracks, thread);
}

bool has_tracked_process(const thread_tracks *tracks, const tracked_thread *thread) {
    return thread_registry_find(registry_of(tracks), thread->id.pid, 0) != 0;
}

uint32_t track_of_thread(thread_tracks *tracks, tracked_thread *thread) {
    follow_registry(tracks, thread);
    if (thread->states.thread) return thread->states.thread;
    catalog *all = writer_catalog(tracks->writer);
    thread_id id = thread->id;
    uint32_t process = thread_registry_find(&all->threads, id.pid, 0);
    if (!process) {
        process = catalog_add_process(all, (catalog_process){.pid = id.pid});
        thread_registry_enter(&all->threads, id.pid, 0, process, LISTED_BY_KERNEL);
    }
    catalog_track track = {.kind = TRACK_THREAD, .process = process, .tid = id.tid};
    thread_registry_enter(&all->threads, id.pid, id.tid, catalog_add_track(all, track),
                          LISTED_BY_KERNEL);
    write_names(tracks, thread);
    follow_registry(tracks, thread);
    return thread->states.thread;
}

flame_chart *chart_of_thread(thread_tracks *tracks, tracked_thread *thread) {
    uint32_t parent = track_of_thread(tracks, thread);
    if (thread->stacks.track || !parent) return &thread->stacks;
    catalog *all = writer_catalog(tracks->writer);
    catalog_track track = {.kind = TRACK_NATIVE,
                           .parent = parent,
                           .process = catalog_get_track(all, parent)->process,
                           .tid = thread->id.tid};
    track.name = catalog_add_string(all, "Native");
    thread->stacks.track = catalog_add_track(all, track);
    return &thread->stacks;
}

// ---- States

void write_state(tracked_thread *thread, thread_state state, int64_t time) {
    thread->has_state = true;
    thread->state = state;
    thread->since = time;
    state_track_enter(&thread->states, state, time);
}

void forget_states(thread_tracks *tracks, int64_t time) {
    for (size_t i = 0; i < tracks->all.count; i++) {
        state_track_leave(&tracks->all.items[i]->states, time);
        tracks->all.items[i]->has_state = false;
    }
}

void sweep_tracks(thread_tracks *tracks, int64_t settled) {
    uint64_t changes = registry_of(tracks)->changes;
    for (size_t i = 0; i < tracks->all.count; i++) {
        if (changes != tracks->registry_changes) follow_registry(tracks, tracks->all.items[i]);
        flame_chart_settle(&tracks->all.items[i]->stacks, settled);
    }
    tracks->registry_changes = changes;
    for (size_t tried = 0, released = 0; tried < tracks->all.count && released < RELEASES_PER_SWEEP;
         tried++) {
        tracks->next_release = (tracks->next_release + 1) % tracks->all.count;
        if (state_track_release(&tracks->all.items[tracks->next_release]->states)) released++;
    }
}

void thread_tracks_free(thread_tracks *tracks) {
    ARRAY_FREE(tracks->all);
    jd_map_free(&tracks->places);
    jd_map_free(&tracks->thread_counts);
    jd_map_free(&tracks->ended);
}
