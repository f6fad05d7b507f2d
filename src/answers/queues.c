// The queues of GPUs, and the error bounds of their clocks.
#include "answers/columns.h"
#include "store/walk.h"

typedef struct {
    uint32_t track;
    uint64_t zones, batches;
    int64_t clock_error; // the greatest bound, or -1 if it has none
} queue_facts;

typedef ARRAY(queue_facts) queue_list;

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

static queue_list list_queues(query *asking) {
    const catalog *all = trace_catalog(asking->file);
    queue_list queues = {0};
    jd_map places = {0}; // from a queue, or a track below it, to 1 + its index
    for (uint32_t id = 1; id < catalog_end(all, TABLE_TRACKS); id++) {
        const catalog_track *track = catalog_get_track(all, id);
        uint64_t place = jd_map_get(&places, track->parent);
        if (!place && track->kind == TRACK_GPU) {
            ARRAY_PUSH(queues, (queue_facts){id, .clock_error = -1});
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

static const typed_column queue_columns[] = {
    {"name", COLUMN_STRING, OF_TRACK(queue_facts, track, name), "its name", "queue"},
    {"gpu", COLUMN_STRING, OF_TRACK(queue_facts, track, group), "the name of its GPU", "gpu"},
    {"track_id", COLUMN_TRACK, FIELD(queue_facts, track), "its track"},
    {"pid", COLUMN_INTEGER, OF_PROCESS(queue_facts, track, pid), "the id of its process", "pid"},
    {"zones", COLUMN_COUNT, FIELD(queue_facts, zones), "how many it has", "zones"},
    {"batches", COLUMN_COUNT, FIELD(queue_facts, batches), "of work", "batches"},
    {"clock_error_ns", COLUMN_DURATION, FIELD(queue_facts, clock_error),
     "the greatest error bound of its clock", "worst clock error"},
    {0},
};

void put_queues(const question *asked, const char *key) {
    static const table_view view = {queue_columns, .title = "", .is_never_cut = true};
    queue_list queues = list_queues(asked->asking);
    PUT_ARRAY(asked, key, &view, queues);
    ARRAY_FREE(queues);
}

static const typed_column clock_columns[] = {
    {"track_id", COLUMN_TRACK, OF_TRACK(track_sample, track, parent), "the queue",
     .key = KEY_TRACK},
    {"time_ns", COLUMN_TIME, FIELD(track_sample, sample.time), "from when the bound holds",
     .key = KEY_START},
    {"clock_error_ns", COLUMN_DURATION, FIELD(track_sample, sample.integer),
     "by how much the queue's times may be off, either way"},
    {0},
};

static bool is_gpu_clock(track_kind kind) { return kind == TRACK_GPU_CLOCK; }

static const trace_table gpu_clock_table = {
    .name = "gpu_clock",
    .purpose = "The error bounds of the clocks of GPU queues",
    .view = {.columns = clock_columns},
    .source = &stored_rows,
    .reads = is_gpu_clock,
};

const feature queue_feature = {.tables = {&gpu_clock_table}};
