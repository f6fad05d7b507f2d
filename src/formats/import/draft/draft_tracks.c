// The processes and tracks of a draft, and how they become those of the catalog.
#include <inttypes.h>
#include <stdio.h>

#include "formats/export/export.h"
#include "formats/import/draft/draft_private.h"

enum { ASYNC_NAME_LIMIT = 1000, ANCESTOR_LIMIT = 8 };

// Returns the number for a key, which is `end` if the key is new.
static uint32_t number_for(draft *self, jd_map *keys, uint64_t key, size_t end, bool *is_new) {
    uint32_t number = (uint32_t)jd_map_get(keys, key);
    if (!number && end <= IMPORT_TRACK_LIMIT) jd_map_put(keys, key, number = (uint32_t)end);
    if (!number)
        draft_refuse(self, "has more than %d tracks or processes by byte %" PRIu64,
                     IMPORT_TRACK_LIMIT, bytes_offset(self->job->input));
    if (is_new) *is_new = number == end;
    return number;
}

static uint32_t find_process(draft *self, uint64_t key, bool *is_new) {
    uint32_t process = number_for(self, &self->process_keys, key, self->processes.count, is_new);
    ARRAY_COVER(self->processes, process);
    return process;
}

uint32_t draft_find_track(draft *self, uint64_t key, bool *is_new) {
    uint32_t track = number_for(self, &self->track_keys, key, self->tracks.count, is_new);
    ARRAY_COVER(self->tracks, track);
    return track;
}

uint32_t draft_track_end(const draft *self) { return (uint32_t)self->tracks.count; }

draft_process *draft_process_at(draft *self, uint32_t process) {
    return &self->processes.items[process];
}

draft_track *draft_track_at(draft *self, uint32_t track) { return &self->tracks.items[track]; }

// Returns the key of an id. The catalog has 32 bits for one, so any other needs a name.
static uint64_t read_id(text_view text, uint32_t *id, const char **prefix) {
    int64_t number;
    bool is_number = text_to_scaled(text, 3, &number) && number % 1000 == 0;
    bool fits = is_number && number >= 0 && number / 1000 <= UINT32_MAX;
    *id = fits ? (uint32_t)(number / 1000) : 0;
    if (fits) *prefix = NULL;
    else if (text.size && !is_digit(text.at[text.at[0] == '-' && text.size > 1])) *prefix = "";
    return is_number ? jd_hash_word((uint64_t)number) : text_hash(text);
}

static uint32_t name_for_id(draft *self, const char *prefix, text_view id) {
    if (!prefix || !*prefix) return prefix ? draft_name(self, id) : 0;
    char name[128];
    snprintf(name, sizeof name, "%s%.*s", prefix, TEXT_BRIEFLY(id));
    return draft_name(self, text_of(name));
}

uint32_t draft_process_of(draft *self, text_view pid) {
    const char *prefix = "Process ";
    uint32_t id;
    bool is_new;
    uint32_t process = find_process(self, read_id(pid, &id, &prefix), &is_new);
    if (is_new)
        self->processes.items[process] =
            (draft_process){.pid = id, .name = name_for_id(self, prefix, pid)};
    return process;
}

uint32_t draft_thread(draft *self, uint32_t process, text_view tid) {
    const char *prefix = "Thread ";
    uint32_t id;
    bool is_new;
    uint32_t track =
        draft_find_track(self, hash_both(read_id(tid, &id, &prefix), process), &is_new);
    if (is_new)
        self->tracks.items[track].facts = (catalog_track){.kind = TRACK_THREAD,
                                                          .process = process,
                                                          .tid = id,
                                                          .name = name_for_id(self, prefix, tid)};
    return track;
}

uint32_t draft_process_with_id(draft *self, int64_t pid) {
    char digits[ID_TEXT_SIZE];
    return draft_process_of(self, id_text(digits, pid));
}

uint32_t draft_thread_with_ids(draft *self, int64_t pid, int64_t tid) {
    char digits[ID_TEXT_SIZE];
    return draft_thread(self, draft_process_with_id(self, pid), id_text(digits, tid));
}

static uint64_t key_of(const catalog_track *facts) {
    uint32_t fields[] = {facts->kind, facts->process, facts->parent,
                         facts->name, facts->group,   facts->label};
    return jd_hash_bytes(fields, sizeof fields);
}

uint32_t draft_named_track(draft *self, catalog_track facts) {
    bool is_new;
    uint32_t track = draft_find_track(self, key_of(&facts), &is_new);
    if (is_new) self->tracks.items[track].facts = facts;
    return track;
}

uint32_t draft_async_track(draft *self, uint32_t process, text_view name, text_view category) {
    catalog_track facts = {.kind = TRACK_ASYNC, .process = process, .name = draft_name(self, name)};
    uint32_t known = (uint32_t)jd_map_get(&self->track_keys, key_of(&facts));
    if (known) return known;
    if (self->async_names < ASYNC_NAME_LIMIT) self->async_names++;
    else facts.name = draft_name(self, category);
    return draft_named_track(self, facts);
}

void draft_declare(draft *self, uint32_t track, text_view kind) {
    for (uint32_t each = 0; each < TRACK_KINDS; each++) {
        if (!is_exported(each) || !text_is(kind, track_kinds[each].name)) continue;
        draft_track *declared = &self->tracks.items[track];
        declared->facts.kind = each;
        declared->is_declared = declared->is_used = true;
        return;
    }
}

// ---- Publishing

typedef struct {
    draft *from;
    uint32_t *tracks, *processes; // the catalog's ids
} publication;

static uint32_t publish_process(publication *out, uint32_t number) {
    if (!number || out->processes[number]) return out->processes[number];
    catalog *all = out->from->catalog;
    const draft_process *process = &out->from->processes.items[number];
    catalog_process facts = {.pid = process->pid,
                             .name = process->name ? process->name : process->label};
    if (process->name && process->label)
        facts.name = catalog_add_format(all, "%.200s (%.200s)", catalog_string(all, process->name),
                                        catalog_string(all, process->label));
    return out->processes[number] = catalog_add_process(all, facts);
}

// `depth` ends a chain of parents that a file has made circular.
static uint32_t publish_track(publication *out, uint32_t number, int depth) {
    const draft_track *track = &out->from->tracks.items[number];
    if (!number || track->is_dropped || depth > ANCESTOR_LIMIT) return 0;
    if (out->tracks[number]) return out->tracks[number];
    if (track->same_as) return out->tracks[number] = publish_track(out, track->same_as, depth + 1);
    catalog_track facts = track->facts;
    facts.parent = publish_track(out, facts.parent, depth + 1);
    facts.process = publish_process(out, facts.process);
    if (!out->tracks[number]) out->tracks[number] = catalog_add_track(out->from->catalog, facts);
    return out->tracks[number];
}

typedef struct {
    int64_t process_rank, rank;
    uint32_t process, track;
} ranked_track;

static int by_rank(const void *left, const void *right) {
    const ranked_track *a = left, *b = right;
    if (a->process_rank != b->process_rank) return ORDER(a->process_rank, b->process_rank);
    if (a->process != b->process) return ORDER(a->process, b->process);
    return a->rank != b->rank ? ORDER(a->rank, b->rank) : ORDER(a->track, b->track);
}

uint32_t *publish_tracks(draft *self) {
    ARRAY(ranked_track) used = {0};
    for (uint32_t number = 1; number < self->tracks.count; number++) {
        const draft_track *track = &self->tracks.items[number];
        if (!track->is_used) continue;
        if (track->same_as) track = &self->tracks.items[track->same_as];
        uint32_t process = track->facts.process;
        ARRAY_PUSH(used, (ranked_track){self->processes.items[process].rank, track->rank, process,
                                        number});
    }
    ARRAY_SORT(used, by_rank);
    publication out = {self, jd_alloc(self->tracks.count, sizeof(uint32_t)),
                       jd_alloc(self->processes.count, sizeof(uint32_t))};
    for (size_t i = 0; i < used.count; i++) publish_track(&out, used.items[i].track, 0);
    // States do not make a track used, and may still be for one that is.
    for (uint32_t number = 1; number < self->tracks.count; number++)
        if (!out.tracks[number])
            out.tracks[number] = out.tracks[self->tracks.items[number].same_as];
    ARRAY_FREE(used);
    free(out.processes);
    return out.tracks;
}
