#include "ingest/queue_doubts.h"

#include "base/clock.h"

// With no result nearer than this, lost work is taken to lie within it of the report.
#define GAP_REACH SECONDS

queue_doubt *find_queue_doubt(queue_doubts *all, uint64_t key) {
    uint64_t known = jd_map_get(&all->places, key);
    if (known) return &all->queues.items[known - 1];
    ARRAY_PUSH(all->queues, (queue_doubt){0});
    jd_map_put(&all->places, key, all->queues.count);
    return &ARRAY_LAST(all->queues);
}

// ---- Error bounds

static void write_error(const queue_doubt *doubt, trace_writer *writer, uint32_t track,
                        int64_t time) {
    int64_t error = GREATER(doubt->told_error, doubt->least_error);
    writer_sample(writer, track, (trace_sample){time, .integer = error});
}

void tell_error(queue_doubt *doubt, trace_writer *writer, uint32_t track, trace_sample told) {
    doubt->told_error = told.integer;
    write_error(doubt, writer, track, told.time);
}

void prove_error(queue_doubt *doubt, trace_writer *writer, uint32_t track, trace_sample miss) {
    if (miss.integer <= doubt->least_error) return;
    doubt->least_error = miss.integer;
    write_error(doubt, writer, track, miss.time);
}

// ---- Gaps

static void write_gap_edge(const queue_doubt *doubt, trace_writer *writer, edge at) {
    if (!doubt->gaps) return;
    at.site = catalog_add_named_site(writer_catalog(writer), "not timed");
    writer_edges(writer, doubt->gaps, &at, 1);
}

static void end_gap(queue_doubt *doubt, trace_writer *writer, int64_t time) {
    int64_t end = GREATER(LESSER(time, doubt->last_loss + GAP_REACH), doubt->last_loss);
    end = LESSER(GREATER(end, doubt->gap_start), TIME_LIMIT - 1);
    write_gap_edge(doubt, writer, (edge){end, .kind = EDGE_END});
    doubt->last_end = GREATER(doubt->last_end, end);
    doubt->is_in_gap = false;
}

void note_loss(queue_doubt *doubt, trace_writer *writer, int64_t time) {
    if (doubt->is_in_gap && time - doubt->last_loss > 2 * GAP_REACH) end_gap(doubt, writer, time);
    doubt->last_loss = GREATER(doubt->last_loss, time);
    if (doubt->is_in_gap) return;
    doubt->is_in_gap = true;
    doubt->gap_start = GREATER(doubt->last_end, time - GAP_REACH);
    write_gap_edge(doubt, writer, (edge){doubt->gap_start, .kind = EDGE_BEGIN});
}

void note_result(queue_doubt *doubt, trace_writer *writer, int64_t submitted, time_range ran) {
    if (doubt->is_in_gap && submitted >= doubt->last_loss) end_gap(doubt, writer, ran.from);
    doubt->last_end = GREATER(doubt->last_end, ran.to);
}

void give_gap_track(queue_doubt *doubt, trace_writer *writer, uint32_t track) {
    doubt->gaps = track;
    if (doubt->is_in_gap)
        write_gap_edge(doubt, writer, (edge){doubt->gap_start, .kind = EDGE_BEGIN});
}

void queue_doubts_finish(queue_doubts *all, trace_writer *writer, int64_t time) {
    for (size_t i = 0; i < all->queues.count; i++)
        if (all->queues.items[i].is_in_gap) end_gap(&all->queues.items[i], writer, time);
    ARRAY_FREE(all->queues);
    jd_map_free(&all->places);
}
