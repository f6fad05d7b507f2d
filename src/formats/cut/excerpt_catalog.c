#include "formats/cut/excerpt_private.h"

#include "store/events/schema.h"
#include "store/process_end.h"

uint32_t copy_string(catalog_copier *self, uint32_t id) {
    if (!id || id >= self->from->strings.count) return 0;
    ARRAY_COVER(self->strings, id);
    uint32_t *copy = &self->strings.items[id];
    if (!*copy) *copy = catalog_add_string(self->to, catalog_string(self->from, id));
    return *copy;
}

uint32_t copy_site(catalog_copier *self, uint32_t id) {
    if (LIKELY(id < self->sites.count && self->sites.items[id])) return self->sites.items[id];
    if (!id || id >= catalog_end(self->from, TABLE_SITES)) return 0;
    catalog_site site = *catalog_get_site(self->from, id);
    site.name = copy_string(self, site.name);
    site.system = copy_string(self, site.system);
    site.function = copy_string(self, site.function);
    site.file = copy_string(self, site.file);
    ARRAY_COVER(self->sites, id);
    return self->sites.items[id] = catalog_add_site(self->to, site);
}

uint32_t copy_module(catalog_copier *self, uint32_t id) {
    if (!id) return 0;
    catalog_module module = *catalog_get_module(self->from, id);
    module.path = copy_string(self, module.path);
    module.build_id = copy_string(self, module.build_id);
    return catalog_add_module(self->to, module);
}

uint32_t copy_location(catalog_copier *self, uint32_t id) {
    catalog_location location = *catalog_get_location(self->from, id);
    location.site = copy_site(self, location.site);
    location.file = copy_string(self, location.file);
    location.module = copy_module(self, location.module);
    return catalog_add_location(self->to, location);
}

uint32_t copy_stack(catalog_copier *self, uint32_t id) {
    if (id >= catalog_end(self->from, TABLE_STACKS)) return 0;
    ARRAY_COVER(self->stacks, id);
    ARRAY(uint32_t) uncopied = {0}; // innermost first
    for (uint32_t at = id; at && !self->stacks.items[at];
         at = catalog_get_stack(self->from, at)->caller)
        ARRAY_PUSH(uncopied, at);
    while (uncopied.count) {
        uint32_t at = uncopied.items[--uncopied.count];
        const catalog_stack *frame = catalog_get_stack(self->from, at);
        self->stacks.items[at] = catalog_add_stack(self->to, self->stacks.items[frame->caller],
                                                   copy_location(self, frame->location));
    }
    ARRAY_FREE(uncopied);
    return self->stacks.items[id];
}

// A thread's start or exit outside the range is not known to the excerpt.
static void move_moment(int64_t time, time_range range, uint32_t *high, uint32_t *low) {
    catalog_store_time(time >= range.from && time <= range.to ? time - range.from : -1, high, low);
}

static void copy_track(catalog_copier *self, uint32_t id, time_range range) {
    catalog_track track = *catalog_get_track(self->from, id);
    if (!track.exists) return;
    track.name = copy_string(self, track.name);
    track.group = copy_string(self, track.group);
    track.system = copy_string(self, track.system);
    track.unit = copy_string(self, track.unit);
    track.label = copy_string(self, track.label);
    track.site = copy_site(self, track.site);
    thread_facts life = catalog_thread_facts(&track);
    move_moment(life.start, range, &track.start_high, &track.start_low);
    move_moment(life.exit, range, &track.exit_high, &track.exit_low);
    if (track.later_kind) {
        catalog_kind kind = *catalog_get_kind(self->from, track.later_kind);
        kind.name = copy_string(self, kind.name);
        catalog_set_kind(self->to, track.later_kind, kind);
    }
    catalog_set_track(self->to, id, track);
    const event_schema *schema = holds_events(&track) ? catalog_schema_of(self->from, id) : NULL;
    if (schema) catalog_add_schema(self->to, id, &schema->kind);
}

static void copy_process(catalog_copier *self, uint32_t id, time_range range) {
    catalog_process process = *catalog_get_process(self->from, id);
    process.name = copy_string(self, process.name);
    process.clock = copy_string(self, process.clock);
    process.host = copy_string(self, process.host);
    process_end end = catalog_process_end(&process);
    if (end.time > range.to) end = (process_end){END_RUNNING, .time = -1};
    end.time = end.time >= range.from ? end.time - range.from : -1;
    catalog_set_process_end(self->to, catalog_add_process(self->to, process), end);
}

void copy_tables(catalog_copier *self, time_range range) {
    catalog_set_calendar_time(self->to, catalog_calendar_time(self->from));
    for (uint32_t id = 1; id < catalog_end(self->from, TABLE_PROCESSES); id++)
        copy_process(self, id, range);
    for (uint32_t id = 1; id < catalog_end(self->from, TABLE_TRACKS); id++)
        copy_track(self, id, range);
    for (uint32_t id = 1; id < catalog_end(self->from, TABLE_SOURCES); id++) {
        catalog_source input = *catalog_get_source(self->from, id);
        input.name = copy_string(self, input.name);
        input.remark = copy_string(self, input.remark);
        catalog_add_source(self->to, input);
    }
}

void catalog_copier_free(catalog_copier *self) {
    ARRAY_FREE(self->strings);
    ARRAY_FREE(self->sites);
    ARRAY_FREE(self->stacks);
}
