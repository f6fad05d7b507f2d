#include "report/options.h"

#include <string.h>

#include "base/units.h"

#define FIELD(name) offsetof(report_options, name)

enum { WIDEST = 10000 }; // cells

const flag jd_report_flags[] = {
    {"--by", FLAG_CHOICE, FIELD(by), "zone|path|tree|hierarchy|system",
     .help = "what a row is (default: zone)"},
    {"--sort", FLAG_CHOICE, FIELD(sort), "total|self|mean|calls|max|min|worst-lap|none",
     .help = "greatest first (default: total); none is the order first seen"},
    {"--callers", FLAG_TEXT, FIELD(callers), "NAME",
     .help = "a zone's time, by the paths that lead to it"},
    {"--callees", FLAG_TEXT, FIELD(callees), "NAME", .help = "the call tree below a zone"},
    {"--depth", FLAG_COUNT, FIELD(depth), "N", .help = "only the first N levels of a tree or path"},
    {"--limit", FLAG_COUNT, FIELD(limit), "N", .help = "only the first N rows"},
    {"--thread", FLAG_TEXTS, FIELD(threads), "NAME",
     .help = "only threads of this name, group or id; repeatable"},
    {"--kind", FLAG_TEXTS, FIELD(kinds), "KIND",
     .help = "tracks of this kind (default: thread); repeatable"},
    {"--system", FLAG_TEXTS, FIELD(systems), "NAME",
     .help = "only rows of this system; repeatable"},
    {"--per-thread", FLAG_SWITCH, FIELD(per_thread), NULL, .help = "keep threads apart"},
    {"--compensate", FLAG_SWITCH, FIELD(compensate), NULL,
     .help = "subtract the profiler's own cost and its pauses"},
    {"--columns", FLAG_CHOICE, FIELD(columns), "short|extended",
     .help = "extended adds min, stddev and the worst lap"},
    {"--blocks", FLAG_SWITCH, FIELD(blocks), NULL,
     .help = "a block of lines for each row, with every column"},
    {"--label-width", FLAG_COUNT, FIELD(label_width), "N", .help = "the width of the name column"},
    {"--indent", FLAG_COUNT, FIELD(indent), "N",
     .help = "spaces for each level of a tree (default: 2)"},
    {"--width", FLAG_COUNT, FIELD(width), "N",
     .help = "the width to fit (default: the terminal's; 0: any)"},
    {0},
};

const flag jd_format_flags[] = {
    {"--json", FLAG_SWITCH, offsetof(format_options, json), NULL, .help = "print JSON"},
    {"--csv", FLAG_SWITCH, offsetof(format_options, csv), NULL, .help = "print CSV"},
    {0},
};

bool jd_check_format(format_options options, jd_error *error) {
    return !(options.json && options.csv) || jd_fail(error, "give --json or --csv, not both");
}

output_format jd_chosen_format(format_options options) {
    return options.json ? FORMAT_JSON : options.csv ? FORMAT_CSV : FORMAT_TEXT;
}

bool jd_check_report_flags(const report_options *options, jd_error *error) {
    if (options->callers && options->callees)
        return jd_fail(error, "give --callers or --callees, not both");
    if ((options->callers || options->callees) &&
        (options->by == BY_HIERARCHY || options->by == BY_SYSTEM))
        return jd_fail(error, "--callers and --callees show a tree, or with --by path its paths");
    if (options->depth.given && options->depth.value == 0)
        return jd_fail(error, "--depth counts from 1");
    if (options->label_width.value > WIDEST || options->indent.value > WIDEST)
        return jd_fail(error, "--label-width and --indent go up to %d", WIDEST);
    return true;
}

bool jd_check_report_options(const report_options *options, jd_error *error) {
    return jd_check_report_flags(options, error) && jd_check_format(options->format, error);
}

bool jd_shows_worst_lap(const report_options *options) {
    return options->columns == COLUMNS_EXTENDED || options->blocks ||
           options->sort == SORT_WORST_LAP;
}

bool jd_thread_matches(const text_list *names, const char *name, const char *group, uint32_t tid) {
    for (size_t i = 0; i < names->count; i++) {
        const char *wanted = names->items[i],
                   *digits = strncmp(wanted, "Thread ", 7) == 0 ? wanted + 7 : wanted;
        uint64_t number;
        if (*wanted && (strcmp(wanted, name) == 0 || strcmp(wanted, group) == 0)) return true;
        if (jd_parse_count(digits, UINT32_MAX, &number) && number == tid) return true;
    }
    return !names->count;
}
