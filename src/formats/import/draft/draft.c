// Takes in the names and events of a draft.
#include "formats/import/draft/draft_private.h"

#include <inttypes.h>
#include <stdarg.h>

#include "os/files.h"

draft *draft_start(import_job *job) {
    draft *self = jd_alloc(1, sizeof *self);
    *self = (draft){.job = job,
                    .catalog = writer_catalog(job->writer),
                    .halves = sorter_create(job->options->sort_memory),
                    .timeline = sorter_create(job->options->sort_memory),
                    .first = INT64_MAX,
                    .last = INT64_MIN};
    ARRAY_COVER(self->processes, 0);
    ARRAY_COVER(self->tracks, 0);
    return self;
}

bool draft_refuse(draft *self, const char *format, ...) {
    if (self->is_refused) return false;
    jd_error cause;
    va_list arguments;
    va_start(arguments, format);
    jd_fail_va(&cause, format, arguments);
    va_end(arguments);
    self->is_refused = true;
    return jd_fail(&self->refusal, "%s %s", bytes_name(self->job->input), cause.message);
}

bool draft_is_refused(const draft *self) { return self->is_refused; }

bool draft_allows_expansion(draft *self, uint64_t size) {
    const input_stream *input = self->job->input;
    return is_fair_expansion(bytes_stored(input), size) ||
           draft_refuse(self, "expands more than %d-fold by byte %" PRIu64 ", which no trace does",
                        EXPANSION_LIMIT, bytes_offset(input));
}

catalog *draft_catalog(draft *self) { return self->catalog; }

// ---- Names

static text_view within_limit(draft *self, text_view text) {
    if (text.size <= IMPORT_TEXT_LIMIT) return text;
    draft_repair(self, REPAIR_TEXT_CUT);
    for (text.size = IMPORT_TEXT_LIMIT; text.size && (text.at[text.size] & 0xc0) == 0x80;)
        text.size--;
    return text;
}

uint32_t draft_name(draft *self, text_view name) {
    if (!name.size) return 0;
    uint64_t key = text_hash(name);
    uint32_t id = (uint32_t)jd_map_get(&self->names, key);
    if (id) return id;
    if (self->names.count >= IMPORT_NAME_LIMIT ||
        self->catalog->text.count > IMPORT_NAME_BYTES_LIMIT) {
        draft_repair(self, REPAIR_TOO_MANY_NAMES);
        return 0;
    }
    name = within_limit(self, name);
    id = catalog_add_text(self->catalog, name.at, name.size);
    if (!id) return 0;
    if (strlen(catalog_string(self->catalog, id)) != name.size) draft_repair(self, REPAIR_ENCODING);
    jd_map_put(&self->names, key, id);
    return id;
}

static uint32_t find_site(draft *self, uint64_t name_hash, const draft_event *event) {
    uint64_t key = hash_both(name_hash, text_hash(event->category));
    if (event->place) key = hash_both(key, jd_hash_bytes(event->place, sizeof *event->place));
    uint32_t id = (uint32_t)jd_map_get(&self->sites, key);
    if (id) return id;
    if (self->sites.count >= IMPORT_NAME_LIMIT) {
        draft_repair(self, REPAIR_TOO_MANY_NAMES);
        return 0;
    }
    catalog_site site = event->place ? *event->place : (catalog_site){0};
    site.name = draft_name(self, event->name);
    if (event->name.size && !site.name) return 0;
    site.system = draft_name(self, event->category.size ? event->category : text_of("default"));
    if ((id = catalog_add_site(self->catalog, site))) jd_map_put(&self->sites, key, id);
    return id;
}

void draft_argument(draft *self, jd_buffer *list, text_view key, argument value) {
    if (list->count > IMPORT_ARGUMENTS_LIMIT) {
        draft_repair(self, REPAIR_TEXT_CUT);
        return;
    }
    value.key = draft_name(self, key);
    value.text = within_limit(self, value.text);
    argument_put(list, value);
}

// ---- Staging

void stage(sorter *into, sort_key key, const staged_event *event) {
    uint8_t head[6 * JD_VARINT_MAX], *end = head;
    end = jd_write_varint(end, event->detail << 4 | event->type);
    end = jd_write_varint(end, event->track);
    end = jd_write_varint(end, event->label);
    end = jd_write_varint(end, (uint64_t)event->end - (uint64_t)event->time);
    end = jd_write_varint(end, event->id);
    end = jd_write_varint(end, event->link);
    sorter_add(into, key, text_between(head, end), event->extra);
}

void unstage(text_view bytes, staged_event *event) {
    jd_reader record = jd_read(bytes.at, bytes.size);
    uint32_t head = jd_get_u32(&record);
    event->type = (draft_event_type)(head & 15);
    event->detail = head >> 4;
    event->track = jd_get_u32(&record);
    event->label = jd_get_u32(&record);
    event->end = (int64_t)((uint64_t)event->time + jd_get_varint(&record));
    event->id = jd_get_varint(&record);
    event->link = jd_get_varint(&record);
    event->extra = text_between(record.at, record.end);
}

void stage_zone(draft *self, const staged_event *zone, int64_t outlasts) {
    self->tracks.items[zone->track].is_used = true;
    stage(self->timeline, (sort_key){zone->time, -outlasts, zone->order}, zone);
}

void draft_cover(draft *self, int64_t time) {
    self->first = LESSER(self->first, time);
    self->last = GREATER(self->last, time);
}

bool draft_covers_any(const draft *self) { return self->first <= self->last; }

void draft_declare_span(draft *self, int64_t start, int64_t duration) {
    if (duration < 0 || duration >= TIME_LIMIT || start + duration > TIME_RANGE) return;
    draft_cover(self, start);
    draft_cover(self, start + duration);
}

// A zone whose name finds no room keeps it as an argument.
static void name_zone(draft *self, const draft_event *event, uint64_t name_hash,
                      staged_event *zone) {
    if ((zone->label = find_site(self, name_hash, event))) return;
    catalog *all = self->catalog;
    zone->label = catalog_add_named_site(all, "(other)");
    self->scratch.count = 0;
    argument_put(&self->scratch, (argument){.key = catalog_add_string(all, "name"),
                                            .type = ARGUMENT_TEXT,
                                            .text = within_limit(self, event->name)});
    jd_put_bytes(&self->scratch, zone->extra.at, zone->extra.size);
    zone->extra = text_in(&self->scratch);
}

static text_view spell_message(draft *self, const draft_event *event) {
    self->scratch.count = 0;
    jd_put_bytes(&self->scratch, event->name.at, event->name.size);
    arguments_spell(&self->scratch, event->arguments, self->catalog);
    return within_limit(self, text_in(&self->scratch));
}

// An event may be far larger here than in its file, where it shares names and keys with others.
static void weigh(draft *self, size_t size) {
    enum { STAGED_HEAD = 16, LOOK_EVERY = 1 << 20 }; // bytes
    self->staged_bytes += STAGED_HEAD + size;
    if (LIKELY(self->staged_bytes < self->next_weighing)) return;
    self->next_weighing = self->staged_bytes + LOOK_EVERY;
    draft_allows_expansion(self, self->staged_bytes);
}

void draft_add(draft *self, const draft_event *event) {
    if (UNLIKELY(self->is_refused)) return;
    staged_event staged = {.type = event->type,
                           .track = event->track,
                           .detail = event->detail,
                           .time = event->time,
                           .end = event->time,
                           .order = ++self->events,
                           .id = event->id};
    draft_cover(self, event->time);
    bool has_texts = event->type != DRAFT_SAMPLE;
    weigh(self, has_texts ? event->name.size + jd_left(&event->arguments) : 0);
    // At one time, a flow that waits for the next zone comes before the zones, and the rest after.
    sort_key key = {event->time, INT64_MAX, staged.order};
    switch (event->type) {
    case DRAFT_ZONE:
    case DRAFT_UNFINISHED:
        if ((staged.end = event->end) != NO_END) draft_cover(self, event->end);
        staged.extra = text_between(event->arguments.at, event->arguments.end);
        name_zone(self, event, text_hash(event->name), &staged);
        stage_zone(self, &staged, staged.end);
        return;
    case DRAFT_BEGIN:
    case DRAFT_END:
        staged.extra = text_between(event->arguments.at, event->arguments.end);
        staged.link = text_hash(event->name); // which is 0 for no name
        if (event->type == DRAFT_BEGIN) name_zone(self, event, staged.link, &staged);
        staged.id = 0;
        stage(self->halves, (sort_key){(int64_t)event->id, event->time, staged.order}, &staged);
        return;
    case DRAFT_MESSAGE:
    case DRAFT_BOOKMARK:
        staged.extra = spell_message(self, event);
        weigh(self, staged.extra.size);
        break;
    case DRAFT_FLOW:
        staged.label = draft_name(self, event->name);
        if (event->detail & FLOW_AT_NEXT_ZONE) key.second = INT64_MIN;
        break;
    case DRAFT_SAMPLE:
    case DRAFT_FREQUENCY: memcpy(&staged.id, &event->value, sizeof staged.id); break;
    case DRAFT_STATE: break;
    }
    if (event->type != DRAFT_STATE && event->type != DRAFT_FREQUENCY)
        self->tracks.items[event->track].is_used = true;
    stage(self->timeline, key, &staged);
}

// ---- For the stages

void close_sorter(draft *self, sorter *finished) {
    int failure = sorter_close(finished);
    if (failure && !self->is_refused)
        temporary_failure(&self->refusal, bytes_name(self->job->input), failure);
    self->is_refused |= failure != 0;
}

void show_stage(draft *self, const char *activity, uint64_t done, const sorter *of) {
    show_step(self->job->options->progress, activity, done, sorter_count(of));
}
