#include "cli/frame_list.h"

#include <inttypes.h>

static listed_frame judged(frame_judge *judge, const trace_zone *frame) {
    listed_frame row = {.frame = *frame};
    if (judge) row.found = judge_frame(judge, (time_range){frame->start, frame->end});
    return row;
}

frame_list list_frames(query *asking, uint32_t set, time_range range, const zone_array *chosen) {
    frame_judge *judge = judge_create(asking, set);
    frame_list list = {asking->file, .has_verdicts = judge != NULL};
    for (size_t i = 0; chosen && i < chosen->count; i++)
        ARRAY_PUSH(list.rows, judged(judge, &chosen->items[i]));
    if (chosen && !judge) return list;

    zone_cursor cursor;
    zone_cursor_start(&cursor, asking, ONE_TRACK(set), zones_overlapping(range), WALK_FORWARD);
    for (const trace_zone *frame; (frame = zone_cursor_next(&cursor));) {
        listed_frame row = judged(judge, frame);
        list.verdicts[row.found.is]++;
        if (!chosen) ARRAY_PUSH(list.rows, row);
    }
    zone_cursor_end(&cursor);
    judge_free(judge);
    return list;
}

// A frame without a verdict has those before it.
enum { PLAIN_COLUMNS = 3, FENCE_COLUMN = 8 };

static const table_column columns[] = {
    {"number", "frame"},       {"start_ns", "start"},     {"dur_ns", "duration"},
    {"verdict", "verdict"},    {"queue", "queue"},        {"busy_ns", "busy"},
    {"stalled_ns", "stalled"}, {"blocked_ns", "blocked"}, {"fence", "on fence"},
    {"clock_error_ns", NULL},
};

static table_cell frame_cell(void *context, size_t row, size_t column) {
    const frame_list *list = context;
    const catalog *all = trace_catalog(list->file);
    const trace_zone *frame = &list->rows.items[row].frame;
    const frame_verdict *found = &list->rows.items[row].found;
    const char *queue = catalog_track_name(all, found->queue);
    const fence_event *wait =
        column == FENCE_COLUMN && list->has_verdicts
            ? verdict_stall(list->file, found, (time_range){frame->start, frame->end})
            : NULL;
    const table_cell cells[COUNT_OF(columns)] = {
        jd_number_cell(CELL_INTEGER, frame->number),
        {CELL_DURATION, .integer = frame->start},
        {CELL_DURATION, .integer = frame->end - frame->start},
        jd_text_cell((list->format == FORMAT_TEXT ? verdict_words : verdict_key)(found->is)),
        *queue ? jd_text_cell(queue) : (table_cell){0},
        {CELL_DURATION, .integer = found->busy},
        {CELL_DURATION, .integer = found->stalled},
        {CELL_DURATION, .integer = found->blocked},
        wait ? jd_text_cell(catalog_string(all, wait->name)) : (table_cell){0},
        {CELL_DURATION, .integer = found->clock_error},
    };
    return list->has_verdicts || column < PLAIN_COLUMNS ? cells[column] : (table_cell){0};
}

table frame_list_table(frame_list *list, output_format format) {
    list->format = format;
    return (table){columns,
                   list->has_verdicts || format != FORMAT_TEXT ? COUNT_OF(columns) : PLAIN_COLUMNS,
                   list->rows.count, frame_cell, list};
}

void print_verdict_counts(jd_printer *out, const frame_list *list, output_format format) {
    const char *before = format == FORMAT_JSON ? "{" : "";
    for (verdict each = 0; each < VERDICTS; each++) {
        uint64_t count = list->verdicts[each];
        if (format == FORMAT_JSON)
            jd_print(out, "%s\"%s\": %" PRIu64, before, verdict_key(each), count);
        else if (count) jd_print(out, "%s%" PRIu64 " %s", before, count, verdict_words(each));
        else continue;
        before = ", ";
    }
    jd_print(out, format == FORMAT_JSON ? "}" : "\n");
}
