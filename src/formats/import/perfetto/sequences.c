// What the packets of one writer share: interned texts and defaults, until they are cleared.
#include <inttypes.h>

#include "formats/import/perfetto/reader.h"

enum { STATE_LIMIT = 256 << 20, ENTRY_COST = 48, SEQUENCE_COST = 1024 }; // bytes

static size_t size_of_state(const sequence *from) {
    return from->texts.count + (from->interned.count + from->sums.count) * ENTRY_COST +
           (from->default_counters[0].count + from->default_counters[1].count) * sizeof(uint64_t) +
           from->clocks.count * sizeof(sequence_clock);
}

static void clear_state(sequence *from) {
    ARRAY_FREE(from->texts);
    jd_map_free(&from->interned);
    ARRAY_FREE(from->default_counters[0]);
    ARRAY_FREE(from->default_counters[1]);
    ARRAY_FREE(from->sums);
    jd_map_free(&from->sum_places);
    from->default_clock = 0;
    from->has_default_track = false;
}

static sequence *find_sequence(perfetto_reader *self, uint32_t id) {
    uint64_t place = jd_map_get(&self->sequence_places, id);
    if (place) return self->sequences.items[place - 1];
    ARRAY_PUSH(self->sequences, jd_alloc(1, sizeof(sequence)));
    jd_map_put(&self->sequence_places, id, self->sequences.count);
    self->state_bytes += SEQUENCE_COST;
    return ARRAY_LAST(self->sequences);
}

static void intern(sequence *from, interned_table table, uint64_t iid, const void *data,
                   size_t size) {
    jd_map_put(&from->interned, hash_both(table, iid), from->texts.count + 1);
    jd_put_sized(&from->texts, data, size);
}

static void intern_texts(sequence *from, interned_table table, Perfetto__Text **texts,
                         size_t count) {
    for (size_t i = 0; i < count; i++)
        intern(from, table, texts[i]->iid, texts[i]->text.data, texts[i]->text.len);
}

catalog_site site_of_location(perfetto_reader *self, const Perfetto__Location *location) {
    return (catalog_site){.file = draft_name(self->into, text_of_field(location->file)),
                          .function = draft_name(self->into, text_of_field(location->function)),
                          .line = location->line};
}

static void take_interned(perfetto_reader *self, sequence *from, const Perfetto__Interned *data) {
    intern_texts(from, INTERNED_CATEGORY, data->categories, data->n_categories);
    intern_texts(from, INTERNED_NAME, data->names, data->n_names);
    intern_texts(from, INTERNED_KEY, data->annotation_names, data->n_annotation_names);
    intern_texts(from, INTERNED_VALUE, data->annotation_values, data->n_annotation_values);
    intern_texts(from, INTERNED_LOG, data->log_bodies, data->n_log_bodies);
    for (size_t i = 0; i < data->n_locations; i++) {
        catalog_site place = site_of_location(self, data->locations[i]);
        intern(from, INTERNED_LOCATION, data->locations[i]->iid, &place, sizeof place);
    }
}

static void take_defaults(sequence *from, const Perfetto__Defaults *defaults) {
    const Perfetto__EventDefaults *event = defaults->event;
    from->default_clock = defaults->clock_id;
    from->has_default_track = event && event->has_track_uuid;
    from->default_counters[0].count = from->default_counters[1].count = 0;
    if (!event) return;
    from->default_track = event->track_uuid;
    for (size_t i = 0; i < event->n_counter_uuids; i++)
        ARRAY_PUSH(from->default_counters[0], event->counter_uuids[i]);
    for (size_t i = 0; i < event->n_double_counter_uuids; i++)
        ARRAY_PUSH(from->default_counters[1], event->double_counter_uuids[i]);
}

sequence *enter_sequence(perfetto_reader *self, const Perfetto__Packet *packet) {
    sequence *from = find_sequence(self, packet->sequence_id);
    // The first packet of any sequence claims a loss.
    if (packet->previous_dropped && from->has_packets && !packet->is_first) {
        draft_repair(self->into, REPAIR_LOSS);
        from->has_state = false;
    }
    from->has_packets = true;

    size_t before = size_of_state(from);
    if (packet->sequence_flags & PERFETTO_STATE_CLEARED || packet->state_cleared) {
        clear_state(from);
        from->has_state = true;
    }
    if (packet->defaults) take_defaults(from, packet->defaults);
    if (packet->interned) take_interned(self, from, packet->interned);
    self->state_bytes += size_of_state(from) - before;
    if (self->state_bytes > STATE_LIMIT)
        draft_refuse(self->into, "has more than %d MB of interned data in use at byte %" PRIu64,
                     STATE_LIMIT >> 20, bytes_offset(self->input));
    return from;
}

text_view interned_text(perfetto_reader *self, const sequence *from, interned_table table,
                        uint64_t iid) {
    uint64_t place = jd_map_get(&from->interned, hash_both(table, iid));
    if (!place) return (text_view){0};
    jd_reader rest = jd_read(from->texts.items + place - 1, from->texts.count - (place - 1));
    jd_reader text = jd_get_sized(&rest);
    return account_expansion(self, jd_left(&text)) ? text_between(text.at, text.end)
                                                   : (text_view){0};
}

double step_counter(perfetto_reader *self, sequence *from, uint32_t track, double step) {
    uint64_t place = jd_map_get(&from->sum_places, track);
    if (place) return from->sums.items[place - 1] += step;
    ARRAY_PUSH(from->sums, step);
    jd_map_put(&from->sum_places, track, from->sums.count);
    self->state_bytes += ENTRY_COST;
    return step;
}

void free_sequences(perfetto_reader *self) {
    for (size_t i = 0; i < self->sequences.count; i++) {
        clear_state(self->sequences.items[i]);
        ARRAY_FREE(self->sequences.items[i]->clocks);
        free(self->sequences.items[i]);
    }
    ARRAY_FREE(self->sequences);
    jd_map_free(&self->sequence_places);
}
