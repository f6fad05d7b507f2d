// The processes of a trace, and how each ended.
#include "answers/columns.h"
#include "store/process_end.h"

typedef struct {
    catalog_process facts;
    process_end end;
    bool is_repeated; // its ending is that of the process before it
} process_row;

static table_cell ending_name(cell_reader *reader, const void *end) {
    (void)reader;
    return lasting_text_cell(process_end_name(*(const process_end *)end));
}

static table_cell exit_status(cell_reader *reader, const void *field) {
    (void)reader;
    const process_end *end = field;
    return end->kind == END_EXIT ? integer_cell(end->code) : NULL_CELL;
}

_Static_assert(PROCESS_END_TEXT_SIZE <= sizeof(((cell_reader *)0)->text), "it has room");

static table_cell signal_name(cell_reader *reader, const void *end) {
    const char *name = process_signal_name(*(const process_end *)end, reader->text);
    return name ? jd_text_cell(name) : NULL_CELL;
}

static table_cell ending_text(cell_reader *reader, const void *end) {
    return jd_text_cell(process_end_text(*(const process_end *)end, reader->text));
}

static table_cell has_failed(cell_reader *reader, const void *end) {
    (void)reader;
    return boolean_cell(process_failed(*(const process_end *)end));
}

static const typed_column columns[] = {
    {"name", COLUMN_STRING, FIELD(process_row, facts.name), "its name", "process"},
    {"process", COLUMN_STRING, FIELD(process_row, facts.name), "its name"},
    {"pid", COLUMN_INTEGER, FIELD(process_row, facts.pid), "its id", "pid"},
    {"host", COLUMN_STRING, FIELD(process_row, facts.host), "its machine, unless the recorder's",
     "host", .is_optional = true},
    {"clock_error_ns", COLUMN_DURATION, FIELD(process_row, facts.clock_error),
     "how far its times may be from the recorder's", "clock error", .is_optional = true},
    {"ending", COLUMN_TEXT, FIELD(process_row, end), "how it ended", "ending",
     .compute = ending_name},
    {"exit_status", COLUMN_INTEGER, FIELD(process_row, end), "if it exited", "status",
     .compute = exit_status},
    {"signal", COLUMN_TEXT, FIELD(process_row, end), "that killed it", "signal",
     .is_optional = true, .compute = signal_name},
    {"ended_ns", COLUMN_TIME, FIELD(process_row, end.time), "when it ended", "at"},
    {"text", COLUMN_TEXT, FIELD(process_row, end), "its ending in words", .compute = ending_text},
    {"failed", COLUMN_BOOLEAN, FIELD(process_row, end),
     "whether it died, or exited with a status other than 0", .compute = has_failed},
    {0},
};

static void put_some(const question *asked, const char *key, const table_view *view,
                     bool (*is_wanted)(const process_row *row)) {
    table_writer writer;
    begin_table(&writer, asked->asking, asked->out, key, view);
    for (uint32_t id = 1; id < catalog_end(asked->all, TABLE_PROCESSES); id++) {
        const catalog_process *process = catalog_get_process(asked->all, id);
        process_row row = {*process, catalog_process_end(process), repeats_ending(asked->all, id)};
        if (!is_wanted || is_wanted(&row)) put_row(&writer, &row, sizeof row);
    }
    end_table(&writer);
}

static bool has_own_ending(const process_row *row) {
    return row->end.kind != END_UNKNOWN && !row->is_repeated;
}

// The table of threads has all else that there is to say of a process.
static bool has_host_or_ending(const process_row *row) {
    return row->facts.host || row->end.kind != END_UNKNOWN;
}

void put_processes(const question *asked, const char *key) {
    static const table_view view = {
        columns, "name pid host clock_error_ns ending exit_status signal ended_ns",
        .never_null = "name", .title = "", .most_in_text = ROWS_IN_OVERVIEW};
    put_some(asked, key, &view, asked->out->format == FORMAT_TEXT ? has_host_or_ending : NULL);
}

void put_endings(const question *asked, const char *key) {
    static const table_view view = {columns, "process pid failed text", .never_null = "process"};
    put_some(asked, key, &view, has_own_ending);
}
