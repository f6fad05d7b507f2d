// Takes the updates of one process's value registers, and stores the state after each.
#include <string.h>

#include "base/strings.h"
#include "ingest/records.h"

typedef struct {
    uint32_t track;               // of its first value
    int64_t last;                 // the time of the last update
    uint64_t values[VALUE_LIMIT]; // unsigned, so that sums wrap round
} value_state;

typedef struct {
    jd_map places; // from a thread, a site and its use to 1 + an index
    ARRAY(value_state) registers;
} value_registers;

// Makes a track for each value. The labels are the site's unit, parted by commas.
static uint32_t add_register(const record *event, uint32_t site, uint32_t width) {
    ingest *from = event->from;
    site_key key;
    if (!from->dictionary.site(from->dictionary.context, (uint32_t)event->payload[0], &key))
        return 0;
    uint32_t labels = ingest_string(from, key.unit), thread = thread_of(event->stream)->own.track,
             first = 0;
    char *copy = jd_copy_text(catalog_string(from->catalog, labels)), *rest = copy;
    const catalog_site *place = catalog_get_site(from->catalog, site);
    catalog_track track = {.kind = TRACK_VALUES,
                           .name = place->name,
                           .system = place->system,
                           .site = site,
                           .width = width};
    track.tid = catalog_get_track(from->catalog, thread)->tid;
    for (uint32_t i = 0; i < width; i++) {
        const char *label = rest ? jd_take_field(&rest, ',') : "";
        track.label = catalog_add_string(from->catalog, label + strspn(label, " "));
        track.parent = i ? first : thread;
        uint32_t added = ingest_add_track(from, track);
        if (!i || !added) first = added;
    }
    free(copy);
    return first;
}

static void take_values(const record *event) {
    ingest *from = event->from;
    value_registers *all = event->state;
    bool adds = event->type == RECORD_VALUE_ADD;
    uint32_t site = site_in(event, 0), width = LESSER(event->length - 1, VALUE_LIMIT);
    uint64_t key = jd_pair(event->stream->thread, site << 4 | width << 1 | adds);
    uint64_t known = jd_map_get(&all->places, key);
    if (!known) {
        value_state fresh = {.track = add_register(event, site, width)};
        ARRAY_PUSH(all->registers, fresh);
        jd_map_put(&all->places, key, known = all->registers.count);
    }
    value_state *state = &all->registers.items[known - 1];
    // A signal handler's stream is read after the thread's own, and the sums follow that order.
    state->last = GREATER(state->last, event->time);
    for (uint32_t i = 0; state->track && i < width; i++) {
        state->values[i] = (adds ? state->values[i] : 0) + event->payload[1 + i];
        writer_sample(from->writer, state->track + i,
                      (trace_sample){state->last, .integer = (int64_t)state->values[i]});
    }
}

static void *start_values(trace_writer *writer) {
    (void)writer;
    return jd_alloc(1, sizeof(value_registers));
}

static void finish_values(void *state, int64_t time) {
    (void)time;
    value_registers *all = state;
    jd_map_free(&all->places);
    ARRAY_FREE(all->registers);
    free(all);
}

const record_reader register_reader = {
    {[RECORD_VALUE_SET] = {take_values, 2}, [RECORD_VALUE_ADD] = {take_values, 2}},
    .start = start_values,
    .finish = finish_values,
};
