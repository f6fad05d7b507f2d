// Explanations as a few lines of text, as JSON, and as a table of causes.
#include <inttypes.h>

#include "analysis/explain/inquiry.h"

enum {
    GROUPS_IN_TEXT = 5,
    FELLOWS_IN_TEXT = 6,
    MESSAGES_IN_TEXT = 3,
    INDENT = 12,
    LINE_WIDTH = 100,
    QUOTE_WIDTH = 120 // of a message, or of arguments
};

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

// ---- Sentences about whole frames

static void put_heading(jd_buffer *text, const rated_frame *frame) {
    int64_t length = length_of_range(frame->time);
    jd_put_format(text, "Frame %" PRIu64 " took %s", frame->number, DURATION(length));
    if (frame->is_hitch) jd_put_format(text, " instead of %s.", DURATION(frame->typical));
    else
        jd_put_format(text, ", which is no hitch: those around it take %s.",
                      DURATION(frame->typical));
}

static size_t count_groups(const explanations *found) {
    size_t groups = 0;
    for (size_t i = 0; i < found->answers.count; i++) groups += found->answers.items[i].group == i;
    return groups;
}

static void put_summary(jd_buffer *text, const explanations *found) {
    size_t groups = count_groups(found);
    const char *frames = found->frames == 1 ? "frame" : "frames";
    if (!found->hitches) {
        jd_put_format(text, "No hitches in %s %s.%s", COUNT(found->frames), frames,
                      found->frames > 1 ? " The longest is shown." : "");
        return;
    }
    jd_put_format(text, "%s %s in %s %s", COUNT(found->hitches),
                  found->hitches == 1 ? "hitch" : "hitches", COUNT(found->frames), frames);
    if (found->hitches > found->answers.count)
        jd_put_format(text, ". The worst %s %s", COUNT(found->answers.count),
                      found->answers.count == 1 ? "has" : "have");
    else if (found->hitches > 1) jd_put_format(text, ", with");
    if (found->hitches > 1)
        jd_put_format(text, " %zu %s", groups, groups == 1 ? "cause" : "causes");
    jd_put_format(text, ".");
}

static int by_number(const void *a, const void *b) {
    return ORDER(((const rated_frame *)a)->number, ((const rated_frame *)b)->number);
}

// The frames from one to the next, if that is always the same; or 0.
static uint64_t period_of(rated_frames *frames) {
    ARRAY_SORT(*frames, by_number);
    uint64_t period = UINT64_MAX;
    for (size_t i = 1; i < frames->count; i++)
        period = LESSER(period, frames->items[i].number - frames->items[i - 1].number);
    for (size_t i = 1; i < frames->count; i++)
        if (frames->items[i].number - frames->items[i - 1].number != period) return 0;
    return frames->count >= 3 && period > 1 ? period : 0;
}

// Empty if no other frame has the cause.
static void put_fellows(jd_buffer *text, const explanations *found, size_t self) {
    rated_frames frames = {0};
    for (size_t i = 0; i < found->answers.count; i++)
        if (i != self && found->answers.items[i].group == found->answers.items[self].group)
            ARRAY_PUSH(frames, found->answers.items[i].frame);
    if (!frames.count) return;
    size_t named = frames.count > FELLOWS_IN_TEXT ? FELLOWS_IN_TEXT - 1 : frames.count;
    jd_put_format(text, frames.count == 1 ? "Frame" : "Frames");
    for (size_t i = 0; i < named; i++)
        jd_put_format(text, "%s %" PRIu64 " (%s)",
                      !i                      ? ""
                      : i + 1 == frames.count ? " and"
                                              : ",",
                      frames.items[i].number, DURATION(length_of_range(frames.items[i].time)));
    if (named < frames.count) jd_put_format(text, " and %zu more", frames.count - named);
    jd_put_format(text, " %s the same cause", frames.count == 1 ? "has" : "have");
    ARRAY_PUSH(frames, found->answers.items[self].frame);
    uint64_t period = period_of(&frames);
    if (period) jd_put_format(text, ", which comes every %" PRIu64 " frames", period);
    jd_put_format(text, ".");
    ARRAY_FREE(frames);
}

// ---- Text

typedef struct {
    jd_printer *out;
    const catalog *catalog;
    size_t width;
    jd_buffer text; // the paragraph in hand
} page;

// A number keeps its unit.
static char *end_of_word(char *word) {
    char *end = strchr(word, ' ');
    if (!end || end == word || end[-1] < '0' || end[-1] > '9') return end;
    size_t letters = strspn(end + 1, "nums");
    return letters && letters <= 2 && strchr(" ,.)", end[1 + letters]) ? strchr(end + 1, ' ') : end;
}

// Prints the paragraph, broken at spaces, with a label in the margin before it.
static void end_paragraph(page *sheet, const char *label) {
    size_t indent = label ? INDENT : 0, column = 0;
    for (char *word = (char *)sheet->text.items, *end; sheet->text.count && word; word = end) {
        end = end_of_word(word);
        if (end) *end++ = 0;
        size_t cells = jd_plain_width(word);
        if (column && column + 1 + cells > sheet->width) {
            jd_print(sheet->out, "\n");
            column = 0;
        }
        if (column) jd_print(sheet->out, " ");
        else if (label) jd_print(sheet->out, "%*s  ", INDENT - 2, label);
        column += (column ? 1 : indent) + cells;
        label = label ? "" : NULL;
        jd_print_plain(sheet->out, word);
    }
    if (sheet->text.count) jd_print(sheet->out, "\n");
    sheet->text.count = 0;
}

static void print_line(page *sheet, const char *label, const jd_buffer *text) {
    jd_put_format(&sheet->text, "%s", text_of(text));
    end_paragraph(sheet, label);
}

static void print_excess(page *sheet, int64_t excess, const jd_buffer *text) {
    char label[UNIT_TEXT_SIZE + 1] = {excess < 0 ? '-' : '+'};
    jd_format_duration(label + 1, (double)llabs(excess));
    print_line(sheet, label, text);
}

static void put_quote(jd_buffer *text, const jd_buffer *quote) {
    size_t size = LESSER(strlen(text_of(quote)), QUOTE_WIDTH);
    while (size < quote->count && size && (quote->items[size] & 0xc0) == 0x80) size--;
    jd_put_format(text, "%.*s%s", (int)size, text_of(quote), size < quote->count ? "..." : "");
}

// Whether another call of the note's zone has come before it.
static bool is_of_namesake(const frame_notes *arguments, const frame_note *note) {
    for (const frame_note *earlier = arguments->items; earlier < note; earlier++)
        if (earlier->zone == note->zone && earlier->time != note->time) return true;
    return false;
}

// Those of other zones are told only if the causes have none.
static void print_arguments(page *sheet, const frame_notes *arguments) {
    for (size_t i = 0; i < arguments->count; i++) {
        const frame_note *note = &arguments->items[i];
        if (note->rank == RANK_OF_BYSTANDER && arguments->items[0].rank != note->rank) break;
        bool is_same_zone = i && note->time == note[-1].time && note->zone == note[-1].zone;
        if (is_of_namesake(arguments, note)) continue;
        if (sheet->text.count > QUOTE_WIDTH) {
            jd_put_format(&sheet->text, ", ...");
            break;
        }
        if (is_same_zone) jd_put_format(&sheet->text, ", ");
        else
            jd_put_format(&sheet->text, "%s%s: ", i ? "; " : "",
                          catalog_site_name(sheet->catalog, note->zone));
        jd_put_format(&sheet->text, "%s = ", catalog_string(sheet->catalog, note->key));
        put_quote(&sheet->text, &note->text);
    }
    end_paragraph(sheet, "arguments");
}

static void print_answer(page *sheet, const explanations *found, size_t index) {
    const explanation *answer = &found->answers.items[index];
    put_heading(&sheet->text, &answer->frame);
    end_paragraph(sheet, NULL);
    for (size_t i = 0; i < answer->causes.count; i++) {
        const cause *each = &answer->causes.items[i];
        if (!is_worth_telling(answer, each)) break;
        print_excess(sheet, each->excess, &each->text);
        for (size_t k = 0; k < each->clues.count; k++)
            print_line(sheet, "", &each->clues.items[k].text);
        if (!i && each->kind == NO_ZONE && !each->clues.count)
            jd_put_format(&sheet->text,
                          "A zone there would say more, as would 'record --sample 1000'.");
        end_paragraph(sheet, "");
    }
    for (size_t i = 0; i < answer->clues.count; i++) {
        const clue *told = &answer->clues.items[i];
        if (told->kind == CLUE_SAVING || told->kind == CLUE_REFRESH)
            print_excess(sheet, told->excess, &told->text);
        else print_line(sheet, "overall", &told->text);
    }
    print_arguments(sheet, &answer->arguments);
    for (size_t i = 0; i < LESSER(answer->bookmarks.count, MESSAGES_IN_TEXT); i++) {
        put_quote(&sheet->text, &answer->bookmarks.items[i].text);
        end_paragraph(sheet, "bookmark");
    }
    for (size_t i = 0; i < LESSER(answer->messages.count, MESSAGES_IN_TEXT); i++) {
        put_quote(&sheet->text, &answer->messages.items[i].text);
        end_paragraph(sheet, level_name(answer->messages.items[i].level));
    }
    put_fellows(&sheet->text, found, index);
    end_paragraph(sheet, "also");
}

static void print_text(page *sheet, const explanations *found) {
    if (!found->is_of_one_frame) put_summary(&sheet->text, found);
    end_paragraph(sheet, NULL);
    size_t groups = count_groups(found), told = 0;
    for (size_t i = 0; i < found->answers.count && told < GROUPS_IN_TEXT; i++) {
        if (found->answers.items[i].group != i) continue;
        if (!found->is_of_one_frame) jd_print(sheet->out, "\n");
        print_answer(sheet, found, i);
        told++;
    }
    if (told == groups) return;
    jd_print(sheet->out, "\n");
    jd_put_format(&sheet->text, "Other causes are behind frame");
    for (size_t i = 0, seen = 0; i < found->answers.count; i++)
        if (found->answers.items[i].group == i && seen++ >= told)
            jd_put_format(&sheet->text, "%s %" PRIu64,
                          seen == told + 1 ? (groups > seen ? "s" : "")
                          : seen == groups ? " and"
                                           : ",",
                          found->answers.items[i].frame.number);
    jd_put_format(&sheet->text, "; --frame N explains any one.");
    end_paragraph(sheet, NULL);
}

// ---- JSON

static void print_field(page *sheet, const char *key, const char *text) {
    jd_print(sheet->out, ", \"%s\": ", key);
    if (text) jd_print_json(sheet->out, text);
    else jd_print(sheet->out, "null");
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
        print_field(sheet, "name", told->name ? catalog_string(sheet->catalog, told->name) : NULL);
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
    jd_print(out, "], \"excess_ns\": %" PRId64 ", \"kind\": \"%s\", \"is_minor\": %s",
             found->excess, excess_keys[found->kind],
             is_worth_telling(answer, found) ? "false" : "true");
    print_track(sheet, found->thread);
    jd_print(out, ", \"self_ns\": %" PRId64 ", \"typical_self_ns\": %" PRId64, usage->self,
             usage->typical_self);
    jd_print(out, ", \"count\": %" PRId64 ", \"typical_count\": %" PRId64, usage->calls,
             found->path.count ? usage->typical_calls : 0);
    const catalog_site *site = catalog_get_site(all, found->zone.site);
    jd_print(out, ", \"longest\": {\"start_ns\": %" PRId64 ", \"dur_ns\": %" PRId64,
             found->zone.start, found->zone.end - found->zone.start);
    print_field(sheet, "system", catalog_string(all, site->system));
    print_field(sheet, "file", catalog_string(all, site->file));
    jd_print(out, ", \"line\": %u}", site->line);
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
    jd_print_json(
        out, catalog_string(sheet->catalog, catalog_get_track(sheet->catalog, found->set)->name));
    if (!found->is_of_one_frame)
        jd_print(out, ", \"frame_count\": %" PRIu64 ", \"hitch_count\": %" PRIu64, found->frames,
                 found->hitches);
    if (!found->is_of_one_frame) put_summary(&sheet->text, found);
    print_sentence(sheet, "text");
    jd_print(out, ", \"frames\": [");
    for (size_t i = 0; i < found->answers.count; i++) {
        const explanation *answer = &found->answers.items[i];
        const rated_frame *frame = &answer->frame;
        jd_print(out, "%s\n{\"number\": %" PRIu64 ", \"start_ns\": %" PRId64, i ? "," : "",
                 frame->number, frame->time.from);
        jd_print(out, ", \"dur_ns\": %" PRId64 ", \"typical_ns\": %" PRId64,
                 length_of_range(frame->time), frame->typical);
        jd_print(out, ", \"is_hitch\": %s, \"group\": %" PRIu64, frame->is_hitch ? "true" : "false",
                 found->answers.items[answer->group].frame.number);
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
        print_notes(sheet, "log", &answer->messages, TRACK_LOG);
        print_notes(sheet, "bookmarks", &answer->bookmarks, TRACK_BOOKMARKS);
        jd_print(out, "}");
    }
    jd_print(out, "]}\n");
}

// ---- CSV

static const table_column cause_columns[] = {
    {"number", NULL}, {"dur_ns", NULL},    {"typical_ns", NULL}, {"group", NULL},
    {"path", NULL},   {"excess_ns", NULL}, {"kind", NULL},       {"text", NULL}};

static table_cell cell_of_row(void *cells, size_t row, size_t column) {
    (void)row;
    return ((const table_cell *)cells)[column];
}

static void print_csv(page *sheet, const explanations *found) {
    jd_table_csv_header(sheet->out,
                        &(table){cause_columns, COUNT_OF(cause_columns), 0, cell_of_row, NULL});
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
                sheet->out, &(table){cause_columns, COUNT_OF(cause_columns), 1, cell_of_row, cells},
                0);
            free(names);
        }
    }
}

void print_explanations(jd_printer *out, const catalog *all, const explanations *found,
                        output_format format, size_t width) {
    page sheet = {out, all, width ? LESSER(width, LINE_WIDTH) : SIZE_MAX, {0}};
    if (format == FORMAT_JSON) print_json(&sheet, found);
    else if (format == FORMAT_CSV) print_csv(&sheet, found);
    else print_text(&sheet, found);
    ARRAY_FREE(sheet.text);
}
