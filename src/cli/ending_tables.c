#include "cli/ending_tables.h"

#include "cli/cells.h"

static table_cell thread_name(ending_lists *lists, uint32_t track) {
    return jd_text_cell(catalog_thread_label(lists->all, track, lists->label));
}

static table_cell thread_id(const ending_lists *lists, uint32_t track) {
    return jd_number_cell(CELL_INTEGER, catalog_get_track(lists->all, track)->tid);
}

static const table_column zone_columns[] = {
    {"thread", "thread"},    {"tid", NULL},    {"depth", "depth"},
    {"name", "open zone"},   {"system", NULL}, {"start_ns", NULL},
    {"open_ns", "open for"}, {"file", "file"}, {"line", "line"},
};

static table_cell zone_cell(void *context, size_t row, size_t column) {
    ending_lists *lists = context;
    const open_at_end *open = &lists->found.zones.items[row];
    const catalog_site *site = catalog_get_site(lists->all, open->zone.site);
    const table_cell cells[COUNT_OF(zone_columns)] = {
        thread_name(lists, open->zone.track),
        thread_id(lists, open->zone.track),
        jd_number_cell(CELL_INTEGER, open->zone.depth),
        jd_text_cell(catalog_site_name(lists->all, open->zone.site)),
        jd_text_cell(catalog_string(lists->all, site->system)),
        jd_number_cell(CELL_DURATION, (uint64_t)open->zone.start),
        jd_number_cell(CELL_DURATION, (uint64_t)open->open_for),
        string_cell(lists->all, site->file),
        cell_if(site->line, CELL_INTEGER, site->line),
    };
    return cells[column];
}

table open_zone_table(ending_lists *lists) {
    return (table){zone_columns, COUNT_OF(zone_columns), lists->found.zones.count, zone_cell,
                   lists};
}

static const table_column message_columns[] = {
    {"thread", "thread"},      {"tid", NULL}, {"time_ns", "time"}, {"level", "level"},
    {"text", "last messages"},
};

static table_cell message_cell(void *context, size_t row, size_t column) {
    ending_lists *lists = context;
    const log_message *message = &lists->found.log.messages.items[row];
    const table_cell cells[COUNT_OF(message_columns)] = {
        thread_name(lists, message->thread),
        thread_id(lists, message->thread),
        jd_number_cell(CELL_DURATION, (uint64_t)message->time),
        jd_text_cell(level_name(message->level)),
        jd_text_cell(message->text),
    };
    return cells[column];
}

table last_message_table(ending_lists *lists) {
    return (table){message_columns, COUNT_OF(message_columns), lists->found.log.messages.count,
                   message_cell, lists};
}
