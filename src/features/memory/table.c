// The table `allocation`.
#include "features/memory/allocations.h"
#include "table/scan.h"

typedef struct {
    allocation made;
    origin_stacks stacks;
    uint32_t is_freed;
} allocation_row;

typedef struct {
    const table_scan *scan;
    origin_map origins;
    allocation_cursor cursor;
    allocation_row row;
} allocation_scan;

// A life touches each of its starts and ends, so it touches the later bound of either.
static void start_pass(allocation_scan *self) {
    const time_range *ranges = self->scan->filter.ranges;
    time_range starts = ranges[KEY_START], ends = ranges[KEY_END];
    time_range range = {GREATER(starts.from, ends.from), LESSER(starts.to, ends.to)};
    if (range.from >= range.to) range = (time_range){starts.to - 1, starts.to};
    allocation_cursor_start(&self->cursor, self->scan->asking, range);
}

static bool start_allocations(void *state, const table_scan *scan, jd_error *error) {
    (void)error;
    allocation_scan *self = state;
    self->scan = scan;
    self->origins = read_origins(scan->asking);
    start_pass(self);
    return true;
}

static void restart_allocations(void *state) {
    allocation_scan *self = state;
    allocation_cursor_end(&self->cursor);
    start_pass(self);
}

static const void *next_allocation(void *state, int64_t *id) {
    allocation_scan *self = state;
    const row_filter *filter = &self->scan->filter;
    time_range starts = filter->ranges[KEY_START];
    for (const allocation *made; (made = allocation_cursor_next(&self->cursor));) {
        if (made->start < starts.from || made->start >= starts.to ||
            !filter_allows_track(filter, made->thread))
            continue;
        self->row = (allocation_row){
            *made, stacks_of_origin(&self->origins, made->pool, made->origin), !made->is_unfreed};
        *id = allocation_cursor_id(&self->cursor);
        return &self->row;
    }
    return NULL;
}

static void end_allocations(void *state) {
    allocation_scan *self = state;
    allocation_cursor_end(&self->cursor);
    jd_map_free(&self->origins);
}

static uint64_t count_rows(const trace *file, const track_list *tracks) {
    (void)tracks;
    return count_allocations(file);
}

static const row_source source = {sizeof(allocation_scan), start_allocations, next_allocation,
                                  end_allocations,         count_rows,        restart_allocations};

static const typed_column columns[] = {
    {"address", COLUMN_UNSIGNED, FIELD(allocation_row, made.address), .help = "where it lay"},
    {"size_bytes", COLUMN_COUNT, FIELD(allocation_row, made.size), .help = "the size asked for"},
    {"start_ns", COLUMN_TIME, FIELD(allocation_row, made.start), "when it was made",
     .key = KEY_START},
    {"end_ns", COLUMN_TIME, FIELD(allocation_row, made.end), "when it was freed, or null if never",
     .key = KEY_END, ONLY_WITH(allocation_row, is_freed)},
    {"track_id", COLUMN_TRACK, FIELD(allocation_row, made.thread), "the thread that made it",
     .key = KEY_TRACK},
    {"pool", COLUMN_STRING, OF_TRACK(allocation_row, made.pool, name),
     .help = "'malloc', 'mmap', 'vulkan' or a name of the program's"},
    {"pool_track_id", COLUMN_TRACK, FIELD(allocation_row, made.pool),
     .help = "the counter of that pool's live bytes"},
    {"pid", COLUMN_ID, OF_PROCESS(allocation_row, made.pool, pid), .help = "its process"},
    {"stack_id", COLUMN_ID, FIELD(allocation_row, stacks.stack), .help = "for stack_frame()"},
    {"stack", COLUMN_STACK, FIELD(allocation_row, stacks.stack),
     .help = "the functions of that, outermost first, with semicolons between them"},
    {"zones", COLUMN_STACK, FIELD(allocation_row, stacks.zones),
     .help = "the zones that were open, likewise"},
    {0},
};

const trace_table allocation_table = {
    .name = "allocation",
    .purpose = "Allocations, each with its free",
    .view = {.columns = columns},
    .source = &source,
};
