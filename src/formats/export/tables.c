// The exports that hold zones alone: folded stacks, and CSV.
#include "analysis/zones.h"
#include "base/sink.h"
#include "formats/export/export.h"

// ---- Folded stacks

// Call sites of one name become one frame, whose id is that of the name.
static uint32_t name_of_site(void *context, uint32_t site) {
    return catalog_get_site(context, site)->name;
}

// A semicolon would part the frame in two.
static void print_frame(jd_printer *out, const char *name) {
    size_t start = out->length;
    jd_print_plain(out, *name ? name : "(unknown)");
    for (size_t i = start; i < out->length; i++)
        if (out->line[i] == ';') out->line[i] = ',';
}

static void print_stack(jd_printer *out, const catalog *all, const path_tree *tree, uint32_t path) {
    uint32_t parent = tree->nodes[path].parent;
    if (parent) print_stack(out, all, tree, parent);
    if (parent) jd_print_raw(out, ";");
    print_frame(out, catalog_string(all, tree->nodes[path].site));
}

bool export_folded(const export_job *job, jd_error *error) {
    const catalog *all = trace_catalog(job->asking->file);
    path_tree by_site = {0}, by_name = {0};
    range_paths(job->asking, job->tracks, ALL_TIME, &by_site);
    jd_paths_merge(&by_name, &by_site, name_of_site, (void *)all);
    jd_printer out = {.on_line = destination_line, .context = job->out};
    for (uint32_t path = 1; path < by_name.count && !destination_has_failed(job->out); path++) {
        if (!by_name.nodes[path].stats.self) continue;
        print_stack(&out, all, &by_name, path);
        jd_print_raw(&out, " ");
        jd_print_integer(&out, (int64_t)by_name.nodes[path].stats.self);
        jd_print(&out, "\n");
    }
    bool is_whole = !out.incomplete && !by_site.incomplete && !by_name.incomplete;
    jd_printer_free(&out);
    jd_paths_free(&by_site);
    jd_paths_free(&by_name);
    return is_whole || jd_fail(error, "out of memory");
}

// ---- CSV

static const table_column columns[] = {
    {"name", NULL},  {"system", NULL},     {"start_ns", NULL}, {"dur_ns", NULL}, {"self_ns", NULL},
    {"depth", NULL}, {"unfinished", NULL}, {"track_id", NULL}, {"track", NULL},  {"kind", NULL},
    {"pid", NULL},   {"tid", NULL},        {"file", NULL},     {"line", NULL},
};

typedef struct {
    table_cell cells[COUNT_OF(columns)];
} zone_row;

static table_cell number_unless_zero(uint32_t value) {
    return jd_number_cell(value ? CELL_INTEGER : CELL_NULL, value);
}

static zone_row row_of(const catalog *all, const trace_zone *zone) {
    const catalog_site *site = catalog_get_site(all, zone->site);
    const catalog_track *track = catalog_get_track(all, zone->track);
    return (zone_row){{
        jd_text_cell(catalog_site_name(all, zone->site)),
        jd_text_cell(catalog_string(all, site->system)),
        jd_number_cell(CELL_INTEGER, (uint64_t)zone->start),
        jd_number_cell(CELL_INTEGER, (uint64_t)(zone->end - zone->start)),
        jd_number_cell(CELL_INTEGER, (uint64_t)zone->self),
        jd_number_cell(CELL_INTEGER, zone->depth),
        jd_number_cell(CELL_INTEGER, zone->unfinished),
        jd_number_cell(CELL_INTEGER, zone->track),
        jd_text_cell(catalog_string(all, track->name)),
        jd_text_cell(track_kinds[track->kind].name),
        number_unless_zero(catalog_get_process(all, track->process)->pid),
        number_unless_zero(track->tid),
        jd_text_cell(catalog_string(all, site->file)),
        number_unless_zero(site->line),
    }};
}

bool export_csv(const export_job *job, jd_error *error) {
    trace *file = job->asking->file;
    uint64_t done = 0, total = 0;
    for (size_t i = 0; i < job->tracks->count; i++)
        if (trace_extent(file, job->tracks->items[i]))
            total += trace_extent(file, job->tracks->items[i])->count;

    zone_row row;
    table zones = {columns, COUNT_OF(columns), 0, jd_cell_in_row, &row};
    jd_printer out = {.on_line = destination_line, .context = job->out};
    jd_sink csv = {&out, .format = FORMAT_CSV};
    jd_put_rows(&csv, &zones); // the header
    zone_cursor cursor;
    zone_cursor_start(&cursor, job->asking, job->tracks, ANY_ZONE, WALK_FORWARD);
    for (const trace_zone *zone;
         !destination_has_failed(job->out) && (zone = zone_cursor_next(&cursor));) {
        row = row_of(trace_catalog(file), zone);
        jd_put_row_fields(&csv, &zones, 0);
        show_step(job->progress, "writing", done++, total);
    }
    zone_cursor_end(&cursor);
    bool is_whole = !out.incomplete;
    jd_printer_free(&out);
    return is_whole || jd_fail(error, "out of memory");
}
