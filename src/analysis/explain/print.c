// Explanations for programs: as JSON, and as a table of causes.
#include "analysis/explain/inquiry.h"
#include "store/events/builtin.h"

enum { LINE_WIDTH = 100 };

static const char *const excess_keys[] = {[MORE_CALLS] = "more_calls",
                                          [SLOWER_CALLS] = "slower_calls",
                                          [RARE_PATH] = "rare_path",
                                          [NO_ZONE] = "no_zone"};

const char *excess_key(excess_kind kind) { return excess_keys[kind]; }

// ---- JSON

typedef struct {
    jd_sink *out;
    const catalog *all;
    jd_buffer text;            // the sentence in hand
    ARRAY(const char *) names; // of the path in hand
} listing;

static void put_number(listing *list, const char *key, int64_t value) {
    jd_put_value(list->out, key, (table_cell){CELL_INTEGER, .integer = value});
}

static void put_flag(listing *list, const char *key, bool value) {
    jd_put_value(list->out, key, jd_number_cell(CELL_BOOLEAN, value));
}

static void put_id(listing *list, const char *key, uint32_t id) {
    jd_put_value(list->out, key, jd_number_cell(id ? CELL_INTEGER : CELL_NULL, id));
}

static void put_field(listing *list, const char *key, const char *text) {
    jd_put_value(list->out, key, (table_cell){text ? CELL_TEXT : CELL_NULL, .text = text});
}

static void put_string(listing *list, const char *key, uint32_t id) {
    put_field(list, key, id ? catalog_string(list->all, id) : NULL);
}

static void put_if_any(listing *list, const char *key, const jd_buffer *text) {
    put_field(list, key, text->count ? text_of(text) : NULL);
}

static void put_sentence(listing *list, const char *key) {
    put_if_any(list, key, &list->text);
    list->text.count = 0;
}

static void put_track(listing *list, uint32_t track) {
    put_id(list, "track_id", track);
    if (track) put_track_name(&list->text, list->all, track);
    put_sentence(list, "track");
}

static void put_code(listing *list, code_place code) {
    if (!code.function) {
        put_field(list, "code", NULL);
        return;
    }
    jd_begin_object(list->out, "code");
    put_string(list, "function", code.function);
    put_string(list, "file", code.file);
    put_id(list, "line", code.line);
    jd_end(list->out);
}

static table_cell path_of_cause(listing *list, const cause *found) {
    list->names.count = 0;
    for (size_t i = 0; i < found->path.count; i++)
        ARRAY_PUSH(list->names, catalog_site_name(list->all, found->path.items[i]));
    return (table_cell){CELL_PATH, .names = list->names.items, .name_count = list->names.count};
}

static void put_clues(listing *list, const clue_array *clues) {
    jd_begin_list(list->out, "evidence");
    for (size_t i = 0; i < clues->count; i++) {
        const clue *told = &clues->items[i];
        jd_begin_object(list->out, NULL);
        put_field(list, "kind", told->kind->key);
        put_number(list, "excess_ns", told->excess);
        put_string(list, "name", told->name);
        put_track(list, told->track);
        put_code(list, told->code);
        put_field(list, "text", text_of(&told->text));
        jd_end(list->out);
    }
    jd_end(list->out);
}

static void put_cause(listing *list, const explanation *answer, const cause *found) {
    jd_begin_object(list->out, NULL);
    jd_put_value(list->out, "path", path_of_cause(list, found));
    put_number(list, "excess_ns", found->excess);
    put_field(list, "kind", excess_keys[found->kind]);
    put_flag(list, "minor", !is_worth_telling(answer, found));
    put_track(list, found->thread);
    put_number(list, "self_ns", found->usage.self);
    put_number(list, "typical_self_ns", found->usage.typical_self);
    put_number(list, "count", found->usage.calls);
    put_number(list, "typical_count", found->path.count ? found->usage.typical_calls : 0);

    const catalog_site *site = catalog_get_site(list->all, found->zone.site);
    jd_begin_object(list->out, "longest");
    put_number(list, "start_ns", found->zone.start);
    put_number(list, "dur_ns", found->zone.end - found->zone.start);
    put_string(list, "system", site->system);
    put_string(list, "file", site->file);
    put_id(list, "line", site->line);
    jd_end(list->out);

    put_code(list, found->code);
    put_field(list, "advice", found->advice);
    put_field(list, "text", text_of(&found->text));
    put_clues(list, &found->clues);
    jd_end(list->out);
}

static void put_notes(listing *list, const char *key, const frame_notes *notes, track_kind kind) {
    jd_begin_list(list->out, key);
    for (size_t i = 0; i < notes->count; i++) {
        const frame_note *note = &notes->items[i];
        jd_begin_object(list->out, NULL);
        put_number(list, "time_ns", note->time);
        put_track(list, note->track);
        if (kind == TRACK_LOG) put_field(list, "level", level_name(note->level));
        if (kind == TRACK_ARGUMENTS) {
            put_field(list, "zone", catalog_site_name(list->all, note->zone));
            put_field(list, "key", catalog_string(list->all, note->key));
        }
        put_field(list, "text", text_of(&note->text));
        jd_end(list->out);
    }
    jd_end(list->out);
}

static void put_frame(listing *list, const explanations *found, const explanation *answer) {
    const rated_frame *frame = &answer->frame;
    jd_begin_object(list->out, NULL);
    put_number(list, "number", (int64_t)frame->number);
    put_number(list, "start_ns", frame->time.from);
    put_number(list, "dur_ns", length_of_range(frame->time));
    put_number(list, "typical_ns", frame->typical);
    put_flag(list, "hitch", frame->is_hitch);
    put_number(list, "group", (int64_t)found->answers.items[answer->group].frame.number);
    put_flag(list, "unfinished", frame->is_unfinished);
    put_heading(&list->text, frame);
    put_sentence(list, "text");
    put_clues(list, &answer->clues);
    jd_begin_list(list->out, "causes");
    for (size_t i = 0; i < answer->causes.count; i++)
        put_cause(list, answer, &answer->causes.items[i]);
    jd_end(list->out);
    put_notes(list, "arguments", &answer->arguments, TRACK_ARGUMENTS);
    put_notes(list, "messages", &answer->messages, TRACK_LOG);
    put_notes(list, "bookmarks", &answer->bookmarks, TRACK_BOOKMARKS);
    jd_end(list->out);
}

static void put_as_json(listing *list, const explanations *found) {
    uint32_t process = catalog_get_track(list->all, found->set)->process;
    jd_begin_object(list->out, NULL);
    put_field(list, "frame_set", catalog_track_name(list->all, found->set));
    put_number(list, "pid", catalog_get_process(list->all, process)->pid);
    if (!found->is_of_one_frame) {
        put_number(list, "frame_count", (int64_t)found->frames);
        put_number(list, "hitch_count", (int64_t)found->hitches);
        put_summary(&list->text, found);
    }
    put_sentence(list, "text");
    put_if_any(list, "tail", &found->tail);
    put_if_any(list, "elsewhere", &found->elsewhere);
    jd_begin_list(list->out, "frames");
    for (size_t i = 0; i < found->answers.count; i++)
        put_frame(list, found, &found->answers.items[i]);
    jd_end(list->out);
    jd_end(list->out);
}

// ---- CSV

static const table_column cause_columns[] = {
    {"number", NULL}, {"dur_ns", NULL},    {"typical_ns", NULL}, {"group", NULL},
    {"path", NULL},   {"excess_ns", NULL}, {"kind", NULL},       {"text", NULL}};

static void put_cause_as_row(listing *list, const explanations *found, const explanation *answer,
                             const cause *each) {
    list->text.count = 0;
    jd_put_format(&list->text, "%s", text_of(&each->text));
    for (size_t i = 0; i < each->clues.count; i++)
        if (!repeats_cause(each, &each->clues.items[i]))
            jd_put_format(&list->text, " %s", text_of(&each->clues.items[i].text));
    table_cell cells[COUNT_OF(cause_columns)] = {
        jd_number_cell(CELL_INTEGER, answer->frame.number),
        {CELL_DURATION, .integer = length_of_range(answer->frame.time)},
        {CELL_DURATION, .integer = answer->frame.typical},
        jd_number_cell(CELL_INTEGER, found->answers.items[answer->group].frame.number),
        path_of_cause(list, each),
        {CELL_DURATION, .integer = each->excess},
        jd_text_cell(excess_keys[each->kind]),
        jd_text_cell(text_of(&list->text)),
    };
    jd_put_rows(list->out,
                &(table){cause_columns, COUNT_OF(cause_columns), 1, jd_cell_in_row, cells});
}

static void put_as_csv(listing *list, const explanations *found) {
    jd_put_rows(list->out,
                &(table){cause_columns, COUNT_OF(cause_columns), 0, jd_cell_in_row, NULL});
    for (size_t i = 0; i < found->answers.count; i++) {
        const explanation *answer = &found->answers.items[i];
        for (size_t k = 0; k < answer->causes.count; k++)
            put_cause_as_row(list, found, answer, &answer->causes.items[k]);
    }
}

void put_explanations(jd_sink *out, const catalog *all, const explanations *found) {
    if (out->format == FORMAT_TEXT) {
        page sheet = {
            out->printer, all, out->width ? LESSER(out->width, LINE_WIDTH) : SIZE_MAX, {0}, NULL};
        print_as_text(&sheet, found);
        ARRAY_FREE(sheet.text);
        return;
    }
    listing list = {out, .all = all};
    if (out->format == FORMAT_JSON) put_as_json(&list, found);
    else put_as_csv(&list, found);
    ARRAY_FREE(list.text);
    ARRAY_FREE(list.names);
}
