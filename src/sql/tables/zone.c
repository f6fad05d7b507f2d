#include "sql/tables.h"

enum {
    TRACK,
    NAME,
    SYSTEM,
    FILE_NAME,
    LINE,
    START,
    DURATION,
    SELF,
    DEPTH,
    UNFINISHED,
    FUNCTION,
    COLOR,
    END,
    NUMBER,
    ESTIMATED
};

const sql_column zone_columns[] = {
    [TRACK] = {"track_id", SQL_INTEGER, KEY_TRACK, "its track"},
    [NAME] = {"name", SQL_TEXT, KEY_NAME, "its name"},
    [SYSTEM] = {"system", SQL_TEXT, KEY_SYSTEM, "its system"},
    [FILE_NAME] = {"file", SQL_TEXT, KEY_NONE, "the source file of its call site"},
    [LINE] = {"line", SQL_INTEGER, KEY_NONE, "the line in that file"},
    [START] = {"start_ns", SQL_INTEGER, KEY_START, "when it began"},
    [DURATION] = {"dur_ns", SQL_INTEGER, KEY_DURATION, "how long it took"},
    [SELF] = {"self_ns", SQL_INTEGER, KEY_NONE, "that, less the time in its children"},
    [DEPTH] = {"depth", SQL_INTEGER, KEY_NONE, "how many zones are around it"},
    [UNFINISHED] = {"unfinished", SQL_INTEGER, KEY_NONE, "1 if its real end is not known, else 0"},
    [FUNCTION] = {"function", SQL_TEXT, KEY_NONE, "the function of its call site"},
    [COLOR] = {"color", SQL_INTEGER, KEY_NONE, "0xRRGGBB, if it was given one"},
    [END] = {"end_ns", SQL_INTEGER, KEY_END, "start_ns + dur_ns"},
    [NUMBER] = {"number", SQL_INTEGER, KEY_NUMBER, "how many zones of its track ended before it"},
    [ESTIMATED] = {"estimated", SQL_INTEGER, KEY_NONE, "1 if it is made from samples, else 0"},
    {0},
};

static sql_value site_value(const catalog *all, uint32_t id, size_t column) {
    const catalog_site *site = catalog_get_site(all, id);
    switch (column) {
    case NAME: return sql_lasting_text(catalog_site_name(all, id));
    case SYSTEM: return sql_string(all, site->system);
    case FILE_NAME: return sql_string(all, site->file);
    case LINE: return sql_nonzero(site->line);
    case FUNCTION: return sql_string(all, site->function);
    default: return sql_nonzero(site->color);
    }
}

sql_value zone_value(const trace *file, const void *row, size_t column) {
    const trace_zone *zone = row;
    switch (column) {
    case TRACK: return sql_integer(zone->track);
    case START: return sql_integer(zone->start);
    case DURATION: return sql_integer(zone->end - zone->start);
    case SELF: return sql_integer(zone->self);
    case DEPTH: return sql_integer(zone->depth);
    case UNFINISHED: return sql_integer(zone->unfinished);
    case END: return sql_integer(zone->end);
    case NUMBER: return sql_count(zone->number);
    case ESTIMATED:
        return sql_integer(
            track_kinds[catalog_get_track(trace_catalog(file), zone->track)->kind].is_estimated);
    default: return site_value(trace_catalog(file), zone->site, column);
    }
}

bool is_public_zone_kind(track_kind kind) {
    return track_kinds[kind].is_public && track_kinds[kind].form == FORM_ZONES;
}

const sql_table zone_table = {
    .name = "zone",
    .purpose = "The zones of all tracks",
    .columns = zone_columns,
    .source = &stored_rows,
    .value = zone_value,
    .reads = is_public_zone_kind,
};
