#include "cli/catalog_tables.h"

#include "cli/cells.h"

thread_listing list_threads(trace *file) {
    thread_listing list = {.file = file};
    const catalog *all = trace_catalog(file);
    for (uint32_t id = 1; id < catalog_end(all, TABLE_TRACKS); id++) {
        const catalog_track *track = catalog_get_track(all, id);
        if (track->exists && track->kind == TRACK_THREAD && !track->parent)
            ARRAY_PUSH(list.tracks, id);
    }
    return list;
}

static const table_column thread_columns[] = {
    {"name", "thread"},       {"group_name", "group"},
    {"tid", "tid"},           {"process", "process"},
    {"pid", "pid"},           {"clock", "clock"},
    {"zones", "zones"},       {"started_ns", "started"},
    {"exited_ns", "exited"},  {"cpu", "cpu"},
    {"priority", "nice"},     {"realtime_priority", NULL},
    {"stack_bytes", "stack"},
};

static table_cell thread_cell(void *context, size_t row, size_t column) {
    const thread_listing *list = context;
    const catalog *all = trace_catalog(list->file);
    const catalog_track *track = catalog_get_track(all, list->tracks.items[row]);
    const catalog_process *process = catalog_get_process(all, track->process);
    const extent *holds = trace_extent(list->file, list->tracks.items[row]);
    thread_facts thread = catalog_thread_facts(track);
    const table_cell cells[COUNT_OF(thread_columns)] = {
        string_cell(all, track->name),
        string_cell(all, track->group),
        jd_number_cell(CELL_INTEGER, track->tid),
        jd_text_cell(catalog_string(all, process->name)),
        jd_number_cell(CELL_INTEGER, process->pid),
        jd_text_cell(catalog_string(all, process->clock)),
        jd_number_cell(CELL_COUNT, holds ? holds->count : 0),
        cell_if(thread.start >= 0, CELL_DURATION, thread.start),
        cell_if(thread.exit >= 0, CELL_DURATION, thread.exit),
        cell_if(thread.cpu >= 0, CELL_INTEGER, thread.cpu),
        cell_if(thread.has_nice, CELL_INTEGER, thread.nice),
        cell_if(track->realtime_priority, CELL_INTEGER, track->realtime_priority),
        cell_if(thread.stack_bytes, CELL_COUNT, thread.stack_bytes),
    };
    return cells[column];
}

table thread_table(thread_listing *list) {
    return (table){thread_columns, COUNT_OF(thread_columns), list->tracks.count, thread_cell, list};
}

static const table_column process_columns[] = {
    {"name", "process"},  {"pid", "pid"},
    {"host", "host"},     {"clock_error_ns", "clock error"},
    {"ending", "ending"}, {"exit_status", "status"},
    {"signal", "signal"}, {"ended_ns", "at"}};

static table_cell text_or_null(const char *text) {
    return text ? jd_text_cell(text) : jd_number_cell(CELL_NULL, 0);
}

static table_cell process_cell(void *context, size_t row, size_t column) {
    process_listing *list = context;
    const catalog_process *process = catalog_get_process(list->all, (uint32_t)row + 1);
    process_end end = catalog_process_end(process);
    const table_cell cells[COUNT_OF(process_columns)] = {
        jd_text_cell(catalog_string(list->all, process->name)),
        jd_number_cell(CELL_INTEGER, process->pid),
        string_cell(list->all, process->host),
        jd_number_cell(CELL_DURATION, process->clock_error),
        text_or_null(process_end_name(end)),
        cell_if(end.kind == END_EXIT, CELL_INTEGER, end.code),
        text_or_null(process_signal_name(end, list->signal)),
        cell_if(end.time >= 0, CELL_DURATION, end.time),
    };
    return cells[column];
}

table process_table(process_listing *list) {
    size_t count = catalog_end(list->all, TABLE_PROCESSES) - 1;
    return (table){process_columns, COUNT_OF(process_columns), count, process_cell, list};
}

static const table_column source_columns[] = {
    {"name", "source"}, {"present", "present"}, {"devices", "devices"}, {"remark", "remark"}};

static table_cell source_cell(void *context, size_t row, size_t column) {
    const catalog *all = trace_catalog(context);
    const catalog_source *source = catalog_get_source(all, (uint32_t)row + 1);
    const table_cell cells[COUNT_OF(source_columns)] = {
        jd_text_cell(catalog_string(all, source->name)),
        jd_number_cell(CELL_BOOLEAN, source->devices > 0),
        jd_number_cell(CELL_COUNT, source->devices),
        string_cell(all, source->remark),
    };
    return cells[column];
}

table source_table(trace *file) {
    size_t count = catalog_end(trace_catalog(file), TABLE_SOURCES) - 1;
    return (table){source_columns, COUNT_OF(source_columns), count, source_cell, file};
}
