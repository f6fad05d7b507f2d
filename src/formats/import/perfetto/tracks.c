// Perfetto's descriptors. Each uuid is a track of the draft, which in the end mostly stands for
// another: a thread, or the one track that async namesakes share.
#include "formats/import/perfetto/reader.h"

enum { KEY_UUID = 0x7500, ANCESTORS_FOLLOWED = 64 };

track_notes *notes_of(perfetto_reader *self, uint32_t track) {
    ARRAY_COVER(self->tracks, track);
    return &self->tracks.items[track];
}

uint32_t track_of_uuid(perfetto_reader *self, uint64_t uuid) {
    bool is_new;
    uint32_t track = draft_find_track(self->into, hash_both(KEY_UUID, uuid), &is_new);
    if (!is_new) return track;
    draft_track_at(self->into, track)->facts.kind = TRACK_ASYNC;
    *notes_of(self, track) = (track_notes){.has_uuid = true, .counter.multiplier = 1};
    return track;
}

static void set_name(perfetto_reader *self, uint32_t *name, ProtobufCBinaryData text) {
    if (text.len) *name = draft_name(self->into, text_of_field(text));
}

// ---- Descriptors

static uint32_t describe_process(perfetto_reader *self, const Perfetto__Process *described) {
    uint32_t number = draft_process_with_id(self->into, described->pid);
    draft_process *process = draft_process_at(self->into, number);
    if (described->n_command_line && !process->name)
        set_name(self, &process->name, described->command_line[0]);
    set_name(self, &process->name, described->name);
    if (described->n_labels) set_name(self, &process->label, described->labels[0]);
    if (described->has_rank) process->rank = described->rank;
    return number;
}

static uint32_t describe_thread(perfetto_reader *self, const Perfetto__Thread *described) {
    uint32_t number = draft_thread_with_ids(self->into, described->pid, described->tid);
    draft_track *thread = draft_track_at(self->into, number);
    set_name(self, &thread->facts.name, described->name);
    if (described->has_rank) thread->rank = described->rank;
    return number;
}

static void describe_counter(perfetto_reader *self, uint32_t track,
                             const Perfetto__Counter *described) {
    static const char *const units[] = {"", "ns", "", "bytes"};
    catalog_track *facts = &draft_track_at(self->into, track)->facts;
    facts->kind = TRACK_COUNTER;
    if (described->unit < COUNT_OF(units))
        facts->unit = draft_name(self->into, text_of(units[described->unit]));
    set_name(self, &facts->unit, described->unit_name);
    if (described->n_categories) set_name(self, &facts->system, described->categories[0]);
    counter_rules *rules = &notes_of(self, track)->counter;
    rules->multiplier = described->multiplier ? (double)described->multiplier : 1;
    rules->is_incremental = described->is_incremental;
    rules->is_builtin = described->builtin != 0;
}

// One of our own exports says exactly what the track was.
static void declare_track(perfetto_reader *self, uint32_t track, const Perfetto__Extras *extras,
                          const Perfetto__Track *described) {
    catalog_track facts = {.tid = extras->tid,
                           .unit = draft_track_at(self->into, track)->facts.unit};
    set_name(self, &facts.name, extras->name);
    set_name(self, &facts.group, extras->group);
    set_name(self, &facts.system, extras->system);
    set_name(self, &facts.label, extras->label);
    if (extras->has_parent_uuid) facts.parent = track_of_uuid(self, extras->parent_uuid);
    if (extras->has_pid) {
        uint32_t above = track_of_uuid(self, described->parent_uuid);
        facts.process = draft_track_at(self->into, above)->facts.process;
        draft_process_at(self->into, facts.process)->pid = extras->pid;
    }
    draft_track_at(self->into, track)->facts = facts;
    draft_declare(self->into, track, text_of_field(extras->kind));
}

static void describe_track(perfetto_reader *self, const Perfetto__Track *described,
                           const Perfetto__Extras *extras) {
    uint32_t number = track_of_uuid(self, described->uuid);
    if (described->counter) describe_counter(self, number, described->counter);
    if (extras && extras->has_kind) {
        declare_track(self, number, extras, described);
        return;
    }
    uint32_t parent = described->parent_uuid ? track_of_uuid(self, described->parent_uuid) : 0;
    uint32_t thread = described->thread ? describe_thread(self, described->thread) : 0;
    uint32_t process = described->process ? describe_process(self, described->process) : 0;
    draft_track *track = draft_track_at(self->into, number);
    uint32_t *name = &draft_track_at(self->into, thread ? thread : number)->facts.name;
    if (!thread || !*name) {
        set_name(self, name, described->atrace_name);
        set_name(self, name, described->static_name);
        set_name(self, name, described->name);
    }
    if (thread && !described->counter) track->same_as = thread;
    if (thread) process = draft_track_at(self->into, thread)->facts.process;
    if (process) track->facts.process = process;
    track->rank = described->rank;
    notes_of(self, number)->parent = parent;
}

static void take_process_tree(perfetto_reader *self, const Perfetto__ProcessTree *tree) {
    if (!self->kernel) self->kernel = kernel_start(self->into);
    for (size_t i = 0; i < tree->n_processes; i++) {
        const Perfetto__TreeProcess *process = tree->processes[i];
        describe_process(self, &(Perfetto__Process){.pid = process->pid,
                                                    .n_command_line = process->n_command_line,
                                                    .command_line = process->command_line});
    }
    for (size_t i = 0; i < tree->n_threads; i++) {
        const Perfetto__TreeThread *thread = tree->threads[i];
        kernel_describe_thread(self->kernel,
                               (kernel_task){text_of_field(thread->name), (uint32_t)thread->tid},
                               (uint32_t)thread->pid);
    }
}

void take_descriptors(perfetto_reader *self, sequence *from, const Perfetto__Packet *packet,
                      const Perfetto__Extras *extras) {
    if (packet->track) describe_track(self, packet->track, extras);
    if (packet->process) describe_process(self, packet->process);
    if (packet->process_tree) take_process_tree(self, packet->process_tree);
    if (!packet->thread) return;
    from->thread = describe_thread(self, packet->thread);
    from->now_us = (uint64_t)packet->thread->reference_us;
}

// ---- Finishing

// A track goes under the thread or into the process above it, and a named one between is its group.
static void settle_track(perfetto_reader *self, uint32_t number) {
    draft *into = self->into;
    catalog_track facts = draft_track_at(into, number)->facts;
    uint32_t above = notes_of(self, number)->parent;
    for (int step = 0; above && !facts.process && step < ANCESTORS_FOLLOWED; step++) {
        const draft_track *ancestor = draft_track_at(into, above);
        const catalog_track *thread = &draft_track_at(into, ancestor->same_as)->facts;
        facts.process = ancestor->facts.process;
        if (ancestor->same_as && thread->kind == TRACK_THREAD) {
            facts.parent = ancestor->same_as;
            facts.tid = thread->tid;
        } else if (!facts.process && !facts.group) {
            facts.group = ancestor->facts.name;
        }
        above = notes_of(self, above)->parent;
    }
    if (!facts.name) facts.name = notes_of(self, number)->first_name;
    if (facts.kind == TRACK_COUNTER) {
        draft_track_at(into, number)->facts = facts;
        return;
    }
    uint32_t shared = draft_named_track(into, facts);
    draft_track_at(into, shared)->rank = draft_track_at(into, number)->rank;
    draft_track_at(into, number)->same_as = shared;
}

void finish_tracks(perfetto_reader *self) {
    uint32_t end = draft_track_end(self->into);
    for (uint32_t number = 1; number < end; number++) {
        const draft_track *track = draft_track_at(self->into, number);
        if (notes_of(self, number)->has_uuid && track->is_used && !track->same_as &&
            !track->is_declared)
            settle_track(self, number);
    }
}
