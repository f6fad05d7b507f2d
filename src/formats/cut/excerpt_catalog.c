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

static uint32_t function_of_frame(const catalog *all, uint32_t stack) {
    for (size_t i = 0; i < DEPTH_LIMIT && catalog_stack_location(all, stack)->is_inlined; i++)
        stack = catalog_get_stack(all, stack)->caller;
    return catalog_get_stack(all, stack)->location;
}

// A new name can show that the stack begins here.
static uint32_t add_trimmed_frame(catalog *to, uint32_t caller, uint32_t location) {
    if (!catalog_get_location(to, location)->is_inlined &&
        (is_main_function(to, location) || is_thread_starter(to, function_of_frame(to, caller))))
        caller = 0;
    return catalog_add_stack(to, caller, location);
}

static uint32_t copy_found_string(catalog_copier *self, uint32_t id) {
    return catalog_add_string(self->to, catalog_string(&self->better->found, id));
}

// The module and the address stay those of the location that it replaces.
static uint32_t copy_found_location(catalog_copier *self, uint32_t id, uint32_t replaced) {
    const catalog_location *found = catalog_get_location(&self->better->found, id);
    catalog_site site = *catalog_get_site(&self->better->found, found->site);
    site.name = copy_found_string(self, site.name);
    site.system = copy_found_string(self, site.system);
    site.function = copy_found_string(self, site.function);
    site.file = copy_found_string(self, site.file);
    catalog_location location = *catalog_get_location(self->from, replaced);
    location.module = copy_module(self, location.module);
    location.site = catalog_add_site(self->to, site);
    location.file = copy_found_string(self, found->file);
    location.line = found->line;
    location.is_inlined = found->is_inlined;
    return catalog_add_location(self->to, location);
}

static uint32_t add_renamed_frames(catalog_copier *self, uint32_t caller, uint32_t location) {
    uint32_t stack = better_stack_for(self->better, location);
    if (!stack) return add_trimmed_frame(self->to, caller, copy_location(self, location));
    ARRAY(uint32_t) found = {0}; // innermost first
    for (; stack; stack = catalog_get_stack(&self->better->found, stack)->caller)
        ARRAY_PUSH(found, catalog_get_stack(&self->better->found, stack)->location);
    for (size_t i = found.count; i-- > 0;)
        caller = add_trimmed_frame(self->to, caller,
                                   copy_found_location(self, found.items[i], location));
    ARRAY_FREE(found);
    return caller;
}

// `frame` is the original's, and its caller has been copied.
static uint32_t copy_frame(catalog_copier *self, const catalog_stack *frame) {
    uint32_t caller = self->stacks.items[frame->caller];
    if (!self->better)
        return catalog_add_stack(self->to, caller, copy_location(self, frame->location));
    // A function that is named anew brings its own inlined calls.
    if (catalog_get_location(self->from, frame->location)->is_inlined &&
        better_stack_for(self->better, function_of_frame(self->from, frame->caller)))
        return caller;
    return add_renamed_frames(self, caller, frame->location);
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
        self->stacks.items[at] = copy_frame(self, catalog_get_stack(self->from, at));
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
