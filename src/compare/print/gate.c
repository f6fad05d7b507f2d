#include <math.h>
#include <stdio.h>
#include <string.h>

#include "compare/print.h"

static const char *const ruling_names[] = {"pass", "inconclusive", "regression", "unusable"};

// ---- The table of rules

static const char *format_value(char out[UNIT_TEXT_SIZE], const rule *asked, double value,
                                sign_style sign) {
    if (is_bytes(asked->how.what)) return format_size(out, value, sign);
    return is_time(asked->how.what) ? format_time(out, value, sign)
                                    : format_number(out, value, sign);
}

// An end of the interval, on the scale of the limit.
static const char *format_end(char out[UNIT_TEXT_SIZE], const rule *asked, double value) {
    if (asked->scale == IN_PERCENT) return format_percent(out, value);
    return format_value(out, asked, value, asked->is_change ? SIGNED : UNSIGNED);
}

static const char *format_change(char out[UNIT_TEXT_SIZE], const judgement *one) {
    double shift = one->test.found.value;
    if (one->asked.is_change && !isnan(shift)) return format_end(out, &one->asked, shift);
    return format_percent(out, one->percent);
}

// The first two say to people what a row is about, if there is a choice.
enum { PROCESS_SHOWN, SET_SHOWN };

static const table_column rule_columns[] = {
    {NULL, NULL},        {NULL, NULL},
    {"rule", "rule"},    {"verdict", NULL},
    {"line", NULL},      {"kind", NULL},
    {"unit", NULL},      {"limit", NULL},
    {"estimate", NULL},  {"low", NULL},
    {"high", NULL},      {"base", NULL},
    {"head", NULL},      {"change_percent", NULL},
    {"reason", NULL},    {"process", NULL},
    {"frame_set", NULL}, {NULL, "base"},
    {NULL, "head"},      {NULL, "change"},
    {NULL, "at least"},  {NULL, "at most"},
    {NULL, "verdict"},
};

typedef struct {
    const gate_report *report;
    document_format format;
    table_column columns[COUNT_OF(rule_columns)];
    char text[UNIT_TEXT_SIZE];
} rule_cells;

static table_cell rule_cell(void *context, size_t row, size_t column) {
    rule_cells *from = context;
    const judgement *one = &from->report->judgements.items[row];
    const rule *asked = &one->asked;
    const estimate *found = &one->test.found;
    const char *verdict = ruling_names[one->test.result];
    const char *unit = asked->scale == IN_PERCENT  ? "%"
                       : is_time(asked->how.what)  ? "ns"
                       : is_bytes(asked->how.what) ? "bytes"
                                                   : NULL;
    const table_cell plain[] = {
        jd_text_cell(one->about->process ? one->about->process : "(all)"),
        optional_text_cell(one->about->frame_set),
        jd_text_cell(asked->text),
        jd_text_cell(verdict),
        jd_number_cell(asked->line ? CELL_INTEGER : CELL_NULL, asked->line),
        jd_text_cell(asked->is_change  ? "allow"
                     : asked->is_floor ? "floor"
                                       : "budget"),
        optional_text_cell(unit),
        rounded_cell(asked->limit),
        rounded_cell(found->value),
        rounded_cell(found->low),
        rounded_cell(found->high),
        rounded_cell(one->sides[BASE]),
        rounded_cell(one->sides[HEAD]),
        rounded_cell(one->percent),
        optional_text_cell(one->reason),
        optional_text_cell(one->about->process),
        optional_text_cell(one->about->frame_set),
    };
    if (column < COUNT_OF(plain)) return plain[column];
    switch (column - COUNT_OF(plain)) {
    case 0: return figure_cell(format_value(from->text, asked, one->sides[BASE], UNSIGNED));
    case 1: return figure_cell(format_value(from->text, asked, one->sides[HEAD], UNSIGNED));
    case 2: return figure_cell(format_change(from->text, one));
    case 3: return figure_cell(format_end(from->text, asked, found->low));
    case 4: return figure_cell(format_end(from->text, asked, found->high));
    default:
        if (from->format != AS_MARKDOWN || one->test.result == RULING_PASS)
            return figure_cell(verdict);
        snprintf(from->text, sizeof from->text, "**%s**", verdict);
        return figure_cell(from->text);
    }
}

static table rule_table(rule_cells *from) {
    const comparison_list *list = from->report->list;
    memcpy(from->columns, rule_columns, sizeof rule_columns);
    if (list->has_choice) from->columns[PROCESS_SHOWN].heading = "process";
    if (list->has_choice && list->runs->has_frames) from->columns[SET_SHOWN].heading = "set";
    return (table){from->columns, COUNT_OF(rule_columns), from->report->judgements.count, rule_cell,
                   from};
}

// ---- Sentences

static size_t count_rulings(const gate_report *report, ruling result) {
    size_t count = 0;
    for (size_t i = 0; i < report->judgements.count; i++)
        if (report->judgements.items[i].test.result == result) count++;
    return count;
}

static void print_conclusion(const document *to, const gate_report *report) {
    static const char *const words[][2] = {{"Pass", "kept"},
                                           {"Inconclusive", "neither kept nor broken for certain"},
                                           {"Regression", "broken"},
                                           {"Unusable", "not checked"}};
    const char *bold = to->format == AS_MARKDOWN ? "**" : "";
    size_t all = report->judgements.count;
    jd_print(to->out, "%s%s:%s %zu of %zu rule%s %s, over ", bold, words[report->result][0], bold,
             count_rulings(report, report->result), all, all == 1 ? "" : "s",
             words[report->result][1]);
    const build_runs *runs = report->list->runs;
    print_run_counts(to->out, runs->sides[BASE].count, runs->sides[HEAD].count);
    jd_print(to->out, ".\n");
}

// "at least +13.2%"
static void print_breach(jd_printer *out, const judgement *one) {
    char text[UNIT_TEXT_SIZE];
    const rule *asked = &one->asked;
    jd_print(out, "%s is %s %s", asked->is_change ? "the change" : "the head",
             asked->is_floor ? "at most" : "at least",
             format_end(text, asked, asked->is_floor ? one->test.found.high : one->test.found.low));
}

static void print_cause(const document *to, const comparison *all, const zone_change *cause,
                        bool is_rise) {
    char first[UNIT_TEXT_SIZE], second[UNIT_TEXT_SIZE];
    name_array names = {0};
    list_path(all, cause->path, &names);
    jd_print(to->out, "- %s in ",
             format_time(first, cause->self.shift.value, is_rise ? SIGNED : UNSIGNED));
    print_foreign_path(to, names.items, names.count);
    ARRAY_FREE(names);
    if (is_rise && cause->found == ONLY_IN_HEAD) {
        jd_print(to->out, ", which is new");
    } else if (is_rise) {
        jd_print(to->out, ", from %s to %s", format_time(first, cause->self.sides[BASE], UNSIGNED),
                 format_time(second, cause->self.sides[HEAD], UNSIGNED));
        format_number(first, cause->calls[BASE], UNSIGNED);
        format_number(second, cause->calls[HEAD], UNSIGNED);
        if (strcmp(first, second) != 0) jd_print(to->out, " and %s to %s calls", first, second);
    }
    jd_print(to->out, "\n");
}

static void print_causes(const document *to, const judgement *one) {
    const comparison *all = one->about;
    if (one->blame == CAUSES_NONE) return;
    bool is_rise = one->blame != CAUSES_COSTS && one->blame != CAUSES_COSTS_IN_TAIL;
    bool in_typical = one->blame == CAUSES_RISES_IN_TYPICAL;
    bool in_tail = one->blame == CAUSES_RISES_IN_TAIL || one->blame == CAUSES_COSTS_IN_TAIL;
    if (!one->causes.count) {
        jd_print(to->out, "No zone stands out: the time is in no zone, or spread over many.\n");
        return;
    }
    jd_print(to->out, "%s, by self time%s:\n",
             is_rise ? "The zones behind it" : "The costliest zones",
             in_tail           ? " in each of the slowest frames"
             : in_typical      ? " in a typical frame"
             : all->has_frames ? " per frame"
                               : "");
    for (size_t i = 0; i < one->causes.count; i++)
        print_cause(to, all, &one->causes.items[i], is_rise);
}

// ---- Text and Markdown

static void print_rule(const document *to, const gate_report *report, const judgement *one) {
    print_foreign(to, one->asked.text);
    if (!report->list->has_choice) return;
    jd_print(to->out, " in ");
    print_subject(to, one->about);
}

static void print_finding(const document *to, const gate_report *report, const judgement *one) {
    jd_print(to->out, "\nRule ");
    print_rule(to, report, one);
    if (one->asked.line) jd_print(to->out, " (line %zu)", one->asked.line);
    jd_print(to->out, ": ");
    if (one->reason) print_foreign(to, one->reason);
    else print_breach(to->out, one);
    jd_print(to->out, ".\n");
    print_causes(to, one);
}

// Most inconclusive rules are so for one reason, which is then given once.
static void print_doubt(jd_printer *out, const judgement *first, const judgement *one) {
    for (const judgement *earlier = first; earlier < one; earlier++)
        if (earlier->reason && strcmp(earlier->reason, one->reason) == 0) return;
    jd_print(out, "\nAn inconclusive rule has %s.\n", one->reason);
}

// The conclusion heads a page, and ends what a terminal shows.
static void print_for_people(const document *to, const gate_report *report) {
    if (to->format == AS_MARKDOWN) {
        print_conclusion(to, report);
        jd_print(to->out, "\n");
    }
    rule_cells from = {.report = report, .format = to->format};
    table rules = rule_table(&from);
    print_table(to, NULL, &rules);
    if (report->list->problems.count) jd_print(to->out, "\nNo rule can pass on these traces:\n");
    print_problems(to, report->list);
    for (size_t i = 0; i < report->judgements.count; i++) {
        const judgement *one = &report->judgements.items[i];
        if (one->test.result == RULING_INCONCLUSIVE)
            print_doubt(to->out, report->judgements.items, one);
        else if (one->reason || one->test.result == RULING_REGRESSION)
            print_finding(to, report, one);
    }
    if (to->format != AS_MARKDOWN) {
        jd_print(to->out, "\n");
        print_conclusion(to, report);
    }
}

// ---- JSON

static void print_json(const document *to, const gate_report *report, const table *rules) {
    jd_sink *out = to->sink;
    jd_begin_object(out, NULL);
    jd_put_value(out, "verdict", jd_text_cell(ruling_names[report->result]));
    put_problems(out, report->list);
    jd_begin_list(out, "rules");
    for (size_t i = 0; i < rules->row_count; i++) {
        const judgement *one = &report->judgements.items[i];
        jd_begin_object(out, NULL);
        jd_put_row_fields(out, rules, i);
        put_zone_changes(to, "causes", one->about, &one->causes);
        jd_end(out);
    }
    jd_end(out);
    put_runs(out, report->list->each.items);
    jd_end(out);
}

// ---- JUnit

// An inconclusive rule is an error: as a skipped test, a dashboard would show it as fine.
static void print_testcase(const document *to, const gate_report *report, const judgement *one) {
    ruling result = one->test.result;
    const char *element = result == RULING_REGRESSION ? "failure" : "error";
    jd_print(to->out, "    <testcase classname=\"judder\" name=\"");
    print_rule(to, report, one);
    jd_print(to->out, "\">\n");
    if (result != RULING_PASS) {
        jd_print(to->out, "      <%s type=\"%s\" message=\"", element, ruling_names[result]);
        if (result == RULING_REGRESSION) print_breach(to->out, one);
        else print_foreign(to, one->reason ? one->reason : report->list->problems.items[0]);
        jd_print(to->out, "\">");
        print_problems(to, report->list);
        print_causes(to, one);
        jd_print(to->out, "</%s>\n", element);
    }
    char base[UNIT_TEXT_SIZE], head[UNIT_TEXT_SIZE], shift[UNIT_TEXT_SIZE];
    jd_print(
        to->out, "      <system-out>base %s, head %s, change %s</system-out>\n    </testcase>\n",
        format_value(base, &one->asked, one->sides[BASE], UNSIGNED),
        format_value(head, &one->asked, one->sides[HEAD], UNSIGNED), format_change(shift, one));
}

static void print_junit(const document *to, const gate_report *report) {
    jd_print(to->out,
             "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite "
             "name=\"judder check\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"0\">\n",
             report->judgements.count, count_rulings(report, RULING_REGRESSION),
             count_rulings(report, RULING_INCONCLUSIVE) + count_rulings(report, RULING_UNUSABLE));
    for (size_t i = 0; i < report->judgements.count; i++)
        print_testcase(to, report, &report->judgements.items[i]);
    jd_print(to->out, "  </testsuite>\n</testsuites>\n");
}

void print_gate(const document *to, const gate_report *report) {
    rule_cells from = {.report = report, .format = to->format};
    table rules = rule_table(&from);
    if (to->format == AS_CSV) print_table(to, NULL, &rules);
    else if (to->format == AS_JSON) print_json(to, report, &rules);
    else if (to->format == AS_JUNIT) print_junit(to, report);
    else print_for_people(to, report);
}
