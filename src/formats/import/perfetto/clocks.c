// Relates Perfetto's clocks to each other, by the latest snapshot that has them.
#include "formats/import/perfetto/reader.h"

enum { GLOBAL_CLOCK_LIMIT = 4096 };

static bool is_own(uint32_t clock) {
    return clock >= PERFETTO_FIRST_OWN_CLOCK && clock <= PERFETTO_LAST_OWN_CLOCK;
}

static bool is_known(const perfetto_reader *self, uint32_t clock) {
    return jd_map_get(&self->clock_places, clock) != 0;
}

static uint64_t *offset_of(perfetto_reader *self, uint32_t known) {
    return &self->clock_offsets.items[jd_map_get(&self->clock_places, known) - 1];
}

static sequence_clock *own_clock(sequence *from, uint32_t id) {
    for (size_t i = 0; i < from->clocks.count; i++)
        if (from->clocks.items[i].id == id) return &from->clocks.items[i];
    return NULL;
}

static uint64_t unit_of(const Perfetto__Clock *clock) { return GREATER(clock->unit_ns, 1); }

// The global clock by which a snapshot is tied to the others: the trace's, or else a known one.
static const Perfetto__Clock *choose_anchor(perfetto_reader *self,
                                            const Perfetto__Snapshot *snapshot) {
    const Perfetto__Clock *anchor = NULL;
    int best = 0;
    for (size_t i = 0; i < snapshot->n_clocks; i++) {
        uint32_t id = snapshot->clocks[i]->id;
        if (is_own(id)) continue;
        int rank = is_known(self, id) ? 3 : 1;
        if (id == self->trace_clock) rank++;
        if (rank > best) {
            best = rank;
            anchor = snapshot->clocks[i];
        }
    }
    return anchor;
}

void take_snapshot(perfetto_reader *self, sequence *from, const Perfetto__Snapshot *snapshot) {
    const Perfetto__Clock *anchor = choose_anchor(self, snapshot);
    uint64_t anchor_ns = anchor ? anchor->timestamp * unit_of(anchor) : 0;
    uint64_t common =
        anchor_ns + (anchor && is_known(self, anchor->id) ? *offset_of(self, anchor->id) : 0);
    for (size_t i = 0; i < snapshot->n_clocks; i++) {
        const Perfetto__Clock *clock = snapshot->clocks[i];
        uint64_t ns = clock->timestamp * unit_of(clock);
        if (is_own(clock->id)) {
            if (!own_clock(from, clock->id)) {
                ARRAY_PUSH(from->clocks, (sequence_clock){.id = clock->id});
                self->state_bytes += sizeof(sequence_clock);
            }
            *own_clock(from, clock->id) = (sequence_clock){.id = clock->id,
                                                           .base = anchor ? anchor->id : clock->id,
                                                           .now = clock->timestamp,
                                                           .unit_ns = unit_of(clock),
                                                           .offset_ns = anchor ? anchor_ns - ns : 0,
                                                           .is_incremental = clock->is_incremental};
        } else if (is_known(self, clock->id)) {
            *offset_of(self, clock->id) = common - ns;
        } else if (self->clock_offsets.count < GLOBAL_CLOCK_LIMIT) {
            ARRAY_PUSH(self->clock_offsets, common - ns);
            jd_map_put(&self->clock_places, clock->id, self->clock_offsets.count);
        }
    }
}

void read_packet_time(sequence *from, const Perfetto__Packet *packet, uint32_t *clock,
                      uint64_t *time) {
    *clock = packet->clock_id ? packet->clock_id : from->default_clock;
    if (!*clock) *clock = PERFETTO_BOOT_CLOCK;
    *time = packet->timestamp;
    sequence_clock *own = is_own(*clock) ? own_clock(from, *clock) : NULL;
    if (!own) return;
    if (own->is_incremental) *time = own->now += *time;
    *time = *time * own->unit_ns + own->offset_ns;
    *clock = own->base;
}

bool to_trace_time(perfetto_reader *self, uint32_t clock, uint64_t time, int64_t *result) {
    if (!self->trace_clock) self->trace_clock = clock;
    if (clock != self->trace_clock) {
        if (is_known(self, clock) && is_known(self, self->trace_clock))
            time += *offset_of(self, clock) - *offset_of(self, self->trace_clock);
        else draft_repair(self->into, REPAIR_CLOCK);
    }
    *result = (int64_t)time;
    return *result >= -TIME_RANGE && *result <= TIME_RANGE;
}
