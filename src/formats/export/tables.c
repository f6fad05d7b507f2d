// The exports that hold zones alone: folded stacks, and CSV.
#include "analysis/zones.h"
#include "formats/export/export.h"
#include "table/view.h"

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

static table_cell kind_name(cell_reader *reader, const void *track) {
    return jd_text_cell(catalog_kind_name(reader->all, *(const uint32_t *)track));
}

static const typed_column columns[] = {
    {"name", COLUMN_SITE_NAME, FIELD(trace_zone, site)},
    {"system", COLUMN_STRING, OF_SITE(trace_zone, site, system)},
    {"start_ns", COLUMN_TIME, FIELD(trace_zone, start)},
    {"dur_ns", COLUMN_DURATION, WHOLE_ROW, .compute = zone_duration},
    {"self_ns", COLUMN_DURATION, FIELD(trace_zone, self)},
    {"depth", COLUMN_INTEGER, FIELD(trace_zone, depth)},
    {"unfinished", COLUMN_INTEGER, FIELD(trace_zone, unfinished)},
    {"track_id", COLUMN_TRACK, FIELD(trace_zone, track)},
    {"track", COLUMN_STRING, OF_TRACK(trace_zone, track, name)},
    {"kind", COLUMN_TEXT, FIELD(trace_zone, track), .compute = kind_name},
    {"pid", COLUMN_ID, OF_PROCESS(trace_zone, track, pid)},
    {"tid", COLUMN_ID, OF_TRACK(trace_zone, track, tid)},
    {"file", COLUMN_STRING, OF_SITE(trace_zone, site, file)},
    {"line", COLUMN_ID, OF_SITE(trace_zone, site, line)},
    {0},
};

bool export_csv(const export_job *job, jd_error *error) {
    static const table_view view = {columns, .is_main = true};
    uint64_t done = 0, total = range_stats(job->asking, job->tracks, ALL_TIME, NULL).count;
    jd_printer out = {.on_line = destination_line, .context = job->out};
    jd_sink csv = {&out, .format = FORMAT_CSV};
    table_writer writer;
    begin_table(&writer, job->asking, &csv, NULL, &view);
    zone_cursor cursor;
    zone_cursor_start(&cursor, job->asking, job->tracks, ANY_ZONE, WALK_FORWARD);
    for (const trace_zone *zone;
         !destination_has_failed(job->out) && (zone = zone_cursor_next(&cursor));) {
        put_row(&writer, zone, sizeof *zone);
        show_step(job->progress, "writing", done++, total);
    }
    zone_cursor_end(&cursor);
    end_table(&writer);
    bool is_whole = !out.incomplete;
    jd_printer_free(&out);
    return is_whole || jd_fail(error, "out of memory");
}
