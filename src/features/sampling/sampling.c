// Sampled stacks, waits and crashes as tables, and the feature's row.
#include "store/events/stacks.h"
#include "table/feature.h"

// ---- The frames of a stack

typedef struct {
    uint32_t depth; // 0 is the innermost
    catalog_location location;
    catalog_module module;
} frame_row;

static table_cell address_of(cell_reader *reader, const void *field) {
    (void)reader;
    const catalog_location *location = field;
    return location->module ? integer_cell((int64_t)location_address(location)) : NULL_CELL;
}

static const typed_column frame_columns[] = {
    {"level", COLUMN_INTEGER, FIELD(frame_row, depth),
     .help = "0 for the innermost frame, 1 for its caller, and so on"},
    {"function", COLUMN_SITE_NAME, FIELD(frame_row, location.site), .help = "its name"},
    {"signature", COLUMN_STRING, OF_SITE(frame_row, location.site, function),
     .help = "with its parameters, in C++"},
    {"file", COLUMN_STRING, FIELD(frame_row, location.file), .help = "the source file"},
    {"line", COLUMN_ID, FIELD(frame_row, location.line),
     .help = "the line that ran, or that made the call"},
    {"inlined", COLUMN_BOOLEAN, FIELD(frame_row, location.is_inlined),
     .help = "whether it was inlined into its caller"},
    {"module", COLUMN_STRING, FIELD(frame_row, module.path),
     .help = "the path of the executable or library"},
    {"build_id", COLUMN_STRING, FIELD(frame_row, module.build_id),
     .help = "of that, in hexadecimal"},
    {"address", COLUMN_INTEGER, FIELD(frame_row, location), "in that, as addr2line takes it",
     .compute = address_of},
    {0},
};

typedef struct {
    const catalog *all;
    uint32_t stack; // that is yet to be given
    uint32_t given;
    frame_row row;
} frame_scan;

static bool start_frames(void *state, const table_scan *scan, jd_error *error) {
    (void)error;
    frame_scan *self = state;
    self->all = trace_catalog(scan->asking->file);
    table_cell id = scan->arguments[0];
    if (id.type && id.integer > 0 && id.integer < catalog_end(self->all, TABLE_STACKS))
        self->stack = (uint32_t)id.integer;
    return true;
}

static const void *next_frame(void *state, int64_t *id) {
    frame_scan *self = state;
    if (!self->stack) return NULL;
    const catalog_location *location = catalog_stack_location(self->all, self->stack);
    *id = self->stack;
    self->row =
        (frame_row){self->given++, *location, *catalog_get_module(self->all, location->module)};
    self->stack = catalog_get_stack(self->all, self->stack)->caller;
    return &self->row;
}

static const trace_table frame_table = {
    .name = "stack_frame",
    .purpose = "The frames of a stack, from the innermost out",
    .view = {.columns = frame_columns},
    .source = &(const row_source){sizeof(frame_scan), start_frames, .next = next_frame},
    .parameters = (const typed_column[]){{"of_stack_id", COLUMN_ID, .help = "the stack"}, {0}},
};

// ---- The feature

extern const struct record_reader script_reader;
extern const struct clue_finder sampling_clues;

const feature sampling_feature = {
    .tables = {&frame_table},
    .events = {&stack_sample_events, &wait_events, &crash_events},
    .records = &script_reader,
    .clues = &sampling_clues,
};
