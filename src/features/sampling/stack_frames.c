#include "features/sampling/stack_frames.h"

#include "features/sampling/own_code.h"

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
     "0 for the innermost frame, 1 for its caller, and so on", "level"},
    {"function", COLUMN_SITE_NAME, FIELD(frame_row, location.site), "its name", "function"},
    {"signature", COLUMN_STRING, OF_SITE(frame_row, location.site, function),
     .help = "with its parameters, in C++"},
    {"file", COLUMN_STRING, FIELD(frame_row, location.file), "the source file", "file"},
    {"line", COLUMN_ID, FIELD(frame_row, location.line), "the line that ran, or that made the call",
     "line"},
    {"inlined", COLUMN_BOOLEAN, FIELD(frame_row, location.is_inlined),
     .help = "whether it was inlined into its caller"},
    {"module", COLUMN_STRING, FIELD(frame_row, module.path),
     "the path of the executable or library", "module"},
    {"build_id", COLUMN_STRING, FIELD(frame_row, module.build_id),
     .help = "of that, in hexadecimal"},
    {"address", COLUMN_INTEGER, FIELD(frame_row, location), "in that, as addr2line takes it",
     .compute = address_of},
    {0},
};

static frame_row innermost_frame(const catalog *all, uint32_t stack, uint32_t depth) {
    const catalog_location *location = catalog_stack_location(all, stack);
    return (frame_row){depth, *location, *catalog_get_module(all, location->module)};
}

// ---- In SQL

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
    *id = self->stack;
    self->row = innermost_frame(self->all, self->stack, self->given++);
    self->stack = catalog_get_stack(self->all, self->stack)->caller;
    return &self->row;
}

const trace_table frame_table = {
    .name = "stack_frame",
    .purpose = "The frames of a stack, from the innermost out",
    .view = {.columns = frame_columns},
    .source = &(const row_source){sizeof(frame_scan), start_frames, .next = next_frame},
    .parameters = (const typed_column[]){{"of_stack_id", COLUMN_ID, .help = "the stack"}, {0}},
};

// ---- In an answer

void put_stack(const question *asked, uint32_t stack) {
    static const table_view view = {frame_columns, .most_in_text = 64};
    ARRAY(frame_row) frames = {0};
    for (uint32_t at = stack; at && frames.count < DEPTH_LIMIT;
         at = catalog_get_stack(asked->all, at)->caller)
        ARRAY_PUSH(frames, innermost_frame(asked->all, at, (uint32_t)frames.count));
    PUT_ARRAY(asked, "stack", &view, frames);

    uint32_t own = own_part_of_stack(asked->all, stack);
    int64_t level = 0;
    for (uint32_t at = stack; own && at != own; at = catalog_get_stack(asked->all, at)->caller)
        level++;
    jd_put_value(asked->out, "own_level", own ? integer_cell(level) : NULL_CELL);
    ARRAY_FREE(frames);
}
