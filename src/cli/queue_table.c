#include "cli/queue_table.h"

#include "store/walk.h"

static int64_t greatest_bound(query *asking, uint32_t clock) {
    int64_t most = -1;
    block *content = &asking->content;
    track_walk walk;
    walk_start(&walk, asking, clock, ALL_TIME, WALK_FORWARD);
    while (walk_read_block(&walk, content))
        for (size_t i = 0; i < content->samples.count; i++)
            most = GREATER(most, content->samples.items[i].integer);
    walk_end(&walk);
    return most;
}

queue_list list_queues(query *asking) {
    const catalog *all = trace_catalog(asking->file);
    queue_list queues = {0};
    jd_map places = {0}; // from a queue, or a track below it, to 1 + its index
    for (uint32_t id = 1; id < catalog_end(all, TABLE_TRACKS); id++) {
        const catalog_track *track = catalog_get_track(all, id);
        uint64_t place = jd_map_get(&places, track->parent);
        if (!place && track->kind == TRACK_GPU) {
            ARRAY_PUSH(queues, (queue_facts){catalog_string(all, track->name),
                                             catalog_string(all, track->group), id,
                                             catalog_get_process(all, track->process)->pid,
                                             .clock_error = -1});
            place = queues.count;
        }
        if (!place || !queues.items) continue;
        jd_map_put(&places, id, place);
        queue_facts *queue = &queues.items[place - 1];
        const extent *holds = trace_extent(asking->file, id);
        if (holds && track->kind == TRACK_GPU) queue->zones += holds->count;
        if (holds && track->kind == TRACK_GPU_WORK) queue->batches += holds->count;
        if (track->kind == TRACK_GPU_CLOCK) queue->clock_error = greatest_bound(asking, id);
    }
    jd_map_free(&places);
    return queues;
}

static const table_column columns[] = {
    {"name", "queue"},
    {"gpu", "gpu"},
    {"track_id", NULL},
    {"pid", "pid"},
    {"zones", "zones"},
    {"batches", "batches"},
    {"clock_error_ns", "worst clock error"},
};

static table_cell queue_cell(void *context, size_t row, size_t column) {
    const queue_facts *queue = (const queue_facts *)context + row;
    const table_cell cells[COUNT_OF(columns)] = {
        *queue->name ? jd_text_cell(queue->name) : (table_cell){0},
        *queue->gpu ? jd_text_cell(queue->gpu) : (table_cell){0},
        jd_number_cell(CELL_INTEGER, queue->track),
        jd_number_cell(CELL_INTEGER, queue->pid),
        jd_number_cell(CELL_COUNT, queue->zones),
        jd_number_cell(CELL_COUNT, queue->batches),
        {queue->clock_error >= 0 ? CELL_DURATION : CELL_NULL, .integer = queue->clock_error},
    };
    return cells[column];
}

table queue_table(queue_list *queues) {
    return (table){columns, COUNT_OF(columns), queues->count, queue_cell, queues->items};
}
