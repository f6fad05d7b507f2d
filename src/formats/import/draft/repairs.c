// Counts what an import mends or leaves out, and tells of each kind once.
#include <inttypes.h>
#include <stdio.h>

#include "base/units.h"
#include "formats/import/draft/draft_private.h"

enum { SORT_LIMIT = 100, SORTS_IN_WARNING = 6 };

static const struct {
    diagnostic_kind kind;
    const char *what;
} repairs[REPAIRS] = {
    [REPAIR_DAMAGE] = {DIAGNOSTIC_DAMAGED, "stretches that cannot be read, which are left out"},
    [REPAIR_BACKSLASH] = {DIAGNOSTIC_RAW_BACKSLASH,
                          "backslashes that are not escaped, which are kept"},
    [REPAIR_QUOTE] = {DIAGNOSTIC_RAW_QUOTE, "quotes that are not escaped, which are kept"},
    [REPAIR_ENCODING] = {DIAGNOSTIC_NOT_UTF8,
                         "names that are not UTF-8, whose stray bytes show as U+FFFD"},
    [REPAIR_TEXT_CUT] = {DIAGNOSTIC_TEXT_CUT,
                         "texts over 1 MB or arguments over 4 MB, which are cut"},
    [REPAIR_TOO_MANY_NAMES] = {DIAGNOSTIC_TOO_MANY_NAMES,
                               "too many distinct names; further zones are "
                               "called (other), with the name as an argument"},
    [REPAIR_TIME] = {DIAGNOSTIC_BAD_TIME, "events with no usable time, which are left out"},
    [REPAIR_DURATION] = {DIAGNOSTIC_BAD_DURATION,
                         "zones whose duration is negative or no number, which are left out"},
    [REPAIR_VALUE] = {DIAGNOSTIC_BAD_VALUE, "values that are no numbers, which are left out"},
    [REPAIR_TRACK] = {DIAGNOSTIC_WRONG_TRACK,
                      "events that their track cannot hold, which are left out"},
    [REPAIR_CLOCK] = {DIAGNOSTIC_UNKNOWN_CLOCK,
                      "times on a clock that no snapshot relates to the others, "
                      "which are taken as they are"},
    [REPAIR_LOSS] = {DIAGNOSTIC_LOST_EVENTS, "places where its producer lost events"},
    [REPAIR_STATE] = {DIAGNOSTIC_LOST_STATE,
                      "events whose names or clock were lost, which are left out"},
    [REPAIR_LINE] = {DIAGNOSTIC_BAD_LINE, "lines that are no events, which are left out"},
    [REPAIR_SURPLUS_END] = {DIAGNOSTIC_SURPLUS_END, "ends with no begin, which are left out"},
    [REPAIR_UNFINISHED] = {DIAGNOSTIC_UNFINISHED, "zones that never end, which show as unfinished"},
    [REPAIR_OVERLAP] = {DIAGNOSTIC_OVERLAP, "zones that partly overlap others, which go to lanes"},
    [REPAIR_TOO_MANY_LANES] = {DIAGNOSTIC_TOO_MANY_LANES,
                               "zones for which no lane is left, which are left out"},
    [REPAIR_FLOW] = {DIAGNOSTIC_UNMATCHED_FLOW,
                     "ends of flows with no other end, which are left out"},
};

void draft_repair(draft *self, repair kind) {
    if (!self->repairs[kind].count++) self->repairs[kind].offset = bytes_offset(self->job->input);
}

void repair_named(draft *self, repair kind, const char *name) {
    repair_count *counted = &self->repairs[kind];
    if (!counted->count++) snprintf(counted->example, sizeof counted->example, "%.100s", name);
}

void draft_skip(draft *self, text_view sort) {
    uint64_t key = text_hash(sort), place = jd_map_get(&self->skip_places, key);
    if (!place && self->skips.count <= SORT_LIMIT) {
        skip_count added = {0};
        if (self->skips.count == SORT_LIMIT) sort = text_of("others");
        snprintf(added.sort, sizeof added.sort, "%.*s", TEXT_BRIEFLY(sort));
        ARRAY_PUSH(self->skips, added);
        jd_map_put(&self->skip_places, key, self->skips.count);
    }
    self->skips.items[(place ? place : self->skips.count) - 1].count++;
}

void draft_cut_short(draft *self, uint64_t offset) { self->cut_at = offset + 1; }

void draft_declare_partial(draft *self) {
    import_warn(self->job, DIAGNOSTIC_CUT_SHORT, 1,
                "%s was exported from a trace that was incomplete or had lost zones",
                bytes_name(self->job->input));
}

static int commonest_first(const void *left, const void *right) {
    const skip_count *a = left, *b = right;
    return a->count != b->count ? ORDER(b->count, a->count) : strcmp(a->sort, b->sort);
}

// Each sort is a diagnostic, but a kernel has dozens, so they share one warning.
static void report_skips(draft *self, const char *file) {
    char count[UNIT_TEXT_SIZE];
    jd_buffer warning = {0};
    ARRAY_SORT(self->skips, commonest_first);
    jd_put_format(&warning, "%s has events that Judder does not show:", file);
    for (size_t i = 0; i < self->skips.count; i++) {
        const skip_count *skipped = &self->skips.items[i];
        catalog_diagnose(self->catalog, DIAGNOSTIC_SKIPPED_EVENTS, skipped->count,
                         "%s has events that Judder does not show: %s", file, skipped->sort);
        if (i < SORTS_IN_WARNING)
            jd_put_format(&warning, "%s %s (%s)", i ? "," : "", skipped->sort,
                          jd_format_count(count, skipped->count));
    }
    if (self->skips.count > SORTS_IN_WARNING)
        jd_put_format(&warning, " and more, which 'judder info' lists");
    if (self->skips.count && self->job->options->warn)
        self->job->options->warn((const char *)warning.items);
    ARRAY_FREE(warning);
}

void report_repairs(draft *self) {
    const char *file = bytes_name(self->job->input);
    if (self->cut_at)
        import_warn(self->job, DIAGNOSTIC_CUT_SHORT, 1,
                    "%s stops short at byte %" PRIu64 "; showing the events before that", file,
                    self->cut_at - 1);
    for (int kind = 0; kind < REPAIRS; kind++) {
        const repair_count *counted = &self->repairs[kind];
        if (!counted->count) continue;
        char count[UNIT_TEXT_SIZE], where[sizeof counted->example + 32] = "";
        const char *first = counted->count > 1 ? "the first " : "";
        if (*counted->example) snprintf(where, sizeof where, ", %s\"%s\"", first, counted->example);
        else if (counted->offset)
            snprintf(where, sizeof where, ", %sat byte %" PRIu64, first, counted->offset);
        jd_error text;
        jd_fail(&text, "%s has %s (%s%s)", file, repairs[kind].what,
                jd_format_count(count, counted->count), where);
        // An overlap changes no zone, so it is only noted.
        if (kind == REPAIR_OVERLAP)
            catalog_diagnose(self->catalog, repairs[kind].kind, counted->count, "%s", text.message);
        else import_warn(self->job, repairs[kind].kind, counted->count, "%s", text.message);
    }
    report_skips(self, file);
}
