// Explanations for programs: as JSON, and as a table of causes.
#include <inttypes.h>

#include "analysis/explain/inquiry.h"

enum { LINE_WIDTH = 100 };

static const char *const excess_keys[] = {[MORE_CALLS] = "more_calls",
                                          [SLOWER_CALLS] = "slower_calls",
                                          [RARE_PATH] = "rare_path",
                                          [NO_ZONE] = "no_zone"};

static const char *const clue_keys[] = {[CLUE_AWAITED] = "awaited",
                                        [CLUE_PROFILER] = "profiler",
                                        [CLUE_GAP] = "lost_events",
                                        [CLUE_LOCK] = "lock",
                                        [CLUE_FENCE] = "fence",
                                        [CLUE_WORKER] = "worker",
                                        [CLUE_SLEEPING] = "sleeping",
                                        [CLUE_PREEMPTED] = "preempted",
                                        [CLUE_SCRIPT] = "script",
                                        [CLUE_NATIVE] = "native",
                                        [CLUE_REFRESH] = "missed_refresh",
                                        [CLUE_GPU] = "gpu",
                                        [CLUE_SPREAD] = "spread",
                                        [CLUE_SAVING] = "saving"};

const char *excess_key(excess_kind kind) { return excess_keys[kind]; }
const char *clue_key(clue_kind kind) { return clue_keys[kind]; }

// ---- JSON

static void print_field(page *sheet, const char *key, const char *text) {
    jd_print(sheet->out, ", \"%s\": ", key);
    if (text) jd_print_json(sheet->out, text);
    else jd_print(sheet->out, "null");
}

static void print_string(page *sheet, const char *key, uint32_t id) {
    print_field(sheet, key, id ? catalog_string(sheet->catalog, id) : NULL);
}

// Prints the paragraph in hand.
static void print_sentence(page *sheet, const char *key) {
    print_field(sheet, key, sheet->text.count ? text_of(&sheet->text) : NULL);
    sheet->text.count = 0;
}

static void print_track(page *sheet, uint32_t track) {
    jd_print(sheet->out, track ? ", \"track_id\": %u" : ", \"track_id\": null", track);
    if (track) put_track_name(&sheet->text, sheet->catalog, track);
    print_sentence(sheet, "track");
}

static void print_clues(page *sheet, const clue_array *clues) {
    jd_print(sheet->out, ", \"evidence\": [");
    for (size_t i = 0; i < clues->count; i++) {
        const clue *told = &clues->items[i];
        jd_print(sheet->out, "%s{\"kind\": \"%s\", \"excess_ns\": %" PRId64, i ? ", " : "",
                 clue_keys[told->kind], told->excess);
        print_string(sheet, "name", told->name);
        print_track(sheet, told->track);
        print_field(sheet, "text", text_of(&told->text));
        jd_print(sheet->out, "}");
    }
    jd_print(sheet->out, "]");
}

static void print_cause(page *sheet, const explanation *answer, const cause *found) {
    const catalog *all = sheet->catalog;
    jd_printer *out = sheet->out;
    jd_print(out, "{\"path\": [");
    for (size_t i = 0; i < found->path.count; i++) {
        if (i) jd_print(out, ", ");
        jd_print_json(out, catalog_site_name(all, found->path.items[i]));
    }
    const path_usage *usage = &found->usage;
    jd_print(out, "], \"excess_ns\": %" PRId64 ", \"kind\": \"%s\", \"minor\": %s", found->excess,
             excess_keys[found->kind], is_worth_telling(answer, found) ? "false" : "true");
    print_track(sheet, found->thread);
    jd_print(out, ", \"self_ns\": %" PRId64 ", \"typical_self_ns\": %" PRId64, usage->self,
             usage->typical_self);
    jd_print(out, ", \"count\": %" PRId64 ", \"typical_count\": %" PRId64, usage->calls,
             found->path.count ? usage->typical_calls : 0);
    const catalog_site *site = catalog_get_site(all, found->zone.site);
    jd_print(out, ", \"longest\": {\"start_ns\": %" PRId64 ", \"dur_ns\": %" PRId64,
             found->zone.start, found->zone.end - found->zone.start);
    print_string(sheet, "system", site->system);
    print_string(sheet, "file", site->file);
    jd_print(out, site->line ? ", \"line\": %u}" : ", \"line\": null}", site->line);
    print_field(sheet, "text", text_of(&found->text));
    print_clues(sheet, &found->clues);
    jd_print(out, "}");
}

static void print_notes(page *sheet, const char *key, const frame_notes *notes, track_kind kind) {
    jd_print(sheet->out, ",\n \"%s\": [", key);
    for (size_t i = 0; i < notes->count; i++) {
        const frame_note *note = &notes->items[i];
        jd_print(sheet->out, "%s{\"time_ns\": %" PRId64, i ? ", " : "", note->time);
        print_track(sheet, note->track);
        if (kind == TRACK_LOG) print_field(sheet, "level", level_name(note->level));
        if (kind == TRACK_ARGUMENTS) {
            print_field(sheet, "zone", catalog_site_name(sheet->catalog, note->zone));
            print_field(sheet, "key", catalog_string(sheet->catalog, note->key));
        }
        print_field(sheet, "text", text_of(&note->text));
        jd_print(sheet->out, "}");
    }
    jd_print(sheet->out, "]");
}

static void print_json(page *sheet, const explanations *found) {
    jd_printer *out = sheet->out;
    jd_print(out, "{\"frame_set\": ");
    jd_print_json(out, catalog_track_name(sheet->catalog, found->set));
    uint32_t process = catalog_get_track(sheet->catalog, found->set)->process;
    jd_print(out, ", \"pid\": %" PRIu32, catalog_get_process(sheet->catalog, process)->pid);
    if (!found->is_of_one_frame)
        jd_print(out, ", \"frame_count\": %" PRIu64 ", \"hitch_count\": %" PRIu64, found->frames,
                 found->hitches);
    if (!found->is_of_one_frame) put_summary(&sheet->text, found);
    print_sentence(sheet, "text");
    print_field(sheet, "tail", found->tail.count ? text_of(&found->tail) : NULL);
    print_field(sheet, "elsewhere", found->elsewhere.count ? text_of(&found->elsewhere) : NULL);
    jd_print(out, ", \"frames\": [");
    for (size_t i = 0; i < found->answers.count; i++) {
        const explanation *answer = &found->answers.items[i];
        const rated_frame *frame = &answer->frame;
        jd_print(out, "%s\n{\"number\": %" PRIu64 ", \"start_ns\": %" PRId64, i ? "," : "",
                 frame->number, frame->time.from);
        jd_print(out, ", \"dur_ns\": %" PRId64 ", \"typical_ns\": %" PRId64,
                 length_of_range(frame->time), frame->typical);
        jd_print(out, ", \"hitch\": %s, \"group\": %" PRIu64, frame->is_hitch ? "true" : "false",
                 found->answers.items[answer->group].frame.number);
        jd_print(out, ", \"unfinished\": %s", frame->is_unfinished ? "true" : "false");
        put_heading(&sheet->text, frame);
        print_sentence(sheet, "text");
        print_clues(sheet, &answer->clues);
        jd_print(out, ",\n \"causes\": [");
        for (size_t k = 0; k < answer->causes.count; k++) {
            jd_print(out, k ? ",\n  " : "\n  ");
            print_cause(sheet, answer, &answer->causes.items[k]);
        }
        jd_print(out, "]");
        print_notes(sheet, "arguments", &answer->arguments, TRACK_ARGUMENTS);
        print_notes(sheet, "messages", &answer->messages, TRACK_LOG);
        print_notes(sheet, "bookmarks", &answer->bookmarks, TRACK_BOOKMARKS);
        jd_print(out, "}");
    }
    jd_print(out, "]}\n");
}

// ---- CSV

static const table_column cause_columns[] = {
    {"number", NULL}, {"dur_ns", NULL},    {"typical_ns", NULL}, {"group", NULL},
    {"path", NULL},   {"excess_ns", NULL}, {"kind", NULL},       {"text", NULL}};

static void print_csv(page *sheet, const explanations *found) {
    jd_table_csv_header(sheet->out,
                        &(table){cause_columns, COUNT_OF(cause_columns), 0, jd_cell_in_row, NULL});
    for (size_t i = 0; i < found->answers.count; i++) {
        const explanation *answer = &found->answers.items[i];
        for (size_t k = 0; k < answer->causes.count; k++) {
            const cause *each = &answer->causes.items[k];
            const char **names = jd_alloc(each->path.count + 1, sizeof *names);
            for (size_t n = 0; n < each->path.count; n++)
                names[n] = catalog_site_name(sheet->catalog, each->path.items[n]);
            sheet->text.count = 0;
            jd_put_format(&sheet->text, "%s", text_of(&each->text));
            for (size_t n = 0; n < each->clues.count; n++)
                jd_put_format(&sheet->text, " %s", text_of(&each->clues.items[n].text));
            table_cell cells[COUNT_OF(cause_columns)] = {
                jd_number_cell(CELL_INTEGER, answer->frame.number),
                {CELL_DURATION, .integer = length_of_range(answer->frame.time)},
                {CELL_DURATION, .integer = answer->frame.typical},
                jd_number_cell(CELL_INTEGER, found->answers.items[answer->group].frame.number),
                {CELL_PATH, .names = names, .name_count = each->path.count},
                {CELL_DURATION, .integer = each->excess},
                jd_text_cell(excess_keys[each->kind]),
                jd_text_cell(text_of(&sheet->text)),
            };
            jd_table_csv_row(
                sheet->out,
                &(table){cause_columns, COUNT_OF(cause_columns), 1, jd_cell_in_row, cells}, 0);
            free(names);
        }
    }
}

void print_explanations(jd_printer *out, const catalog *all, const explanations *found,
                        output_format format, size_t width) {
    page sheet = {out, all, width ? LESSER(width, LINE_WIDTH) : SIZE_MAX, {0}};
    if (format == FORMAT_JSON) print_json(&sheet, found);
    else if (format == FORMAT_CSV) print_csv(&sheet, found);
    else print_as_text(&sheet, found);
    ARRAY_FREE(sheet.text);
}
