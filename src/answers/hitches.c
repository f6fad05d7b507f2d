// `judder explain`, and the routes that find hitches and explain them.
#include "analysis/explain/explain.h"
#include "table/feature.h"

enum { HITCHES_ON_PAGE = 50, STRIP_COLUMNS = 4096 };

typedef struct {
    optional_number worst, frame;
} explain_options;

static explanations find_explanations(const question *asked, optional_number frame, int64_t most) {
    if (frame.given) return explain_frame(asked->asking, asked->frame_set, (uint64_t)frame.value);
    return explain_hitches(asked->asking, asked->frame_set, asked->range, (size_t)most);
}

static bool give_explanations(const question *asked, jd_error *error) {
    const explain_options *options = asked->options;
    if (!asked->frame_set) return refuse_frameless(asked->asking->file, error);
    optional_number frame = options->frame.given ? options->frame : asked->frame;
    explanations found = find_explanations(asked, frame, options->worst.value);
    if (!frame.given && !asked->is_set_chosen) note_other_sets(asked->asking, asked->range, &found);
    put_explanations(asked->out, asked->all, &found);
    explanations_free(&found);
    return true;
}

static const flag command_parameters[] = {
    {"--worst", FLAG_COUNT, offsetof(explain_options, worst), "N",
     .help = "look into the N longest hitches (default: 20)"},
    {0},
};

static const answer explain_command = {
    "explain",
    give_explanations,
    PARAMETERS(command_parameters, explain_options, .worst.value = 20),
    .takes_range = true,
    .takes_process = true,
    .purpose = "Say why the worst frames took so long",
    .details = "It compares each hitch with the frames around it, ranks call paths by their excess "
               "time, and follows the cause as far as the trace goes: to a lock and its holder, a "
               "fence, the scheduler or a sampled function.",
    .examples = {{"The hitches, grouped by cause", "run.judder"},
                 {"One frame, hitch or not", "run.judder --frame 12"}},
};

static const flag route_parameters[] = {
    {"--frame", FLAG_COUNT, offsetof(explain_options, frame), .most = TIME_LIMIT - 1},
    {0},
};

static const answer explain_route = {
    "explain",
    give_explanations,
    PARAMETERS(route_parameters, explain_options, .worst.value = HITCHES_ON_PAGE),
    .is_slow = true,
};

// ---- Where the hitches are

static const typed_column hitch_columns[] = {
    {"number", COLUMN_INTEGER, FIELD(rated_frame, number), "the number of the frame"},
    {"start_ns", COLUMN_TIME, FIELD(rated_frame, time.from), "its start"},
    {"dur_ns", COLUMN_DURATION, FIELD(rated_frame, time), "its length", .compute = range_duration},
    {0},
};

typedef struct {
    optional_number from, before;
} step_options;

static const flag step_parameters[] = {
    {"--from", FLAG_COUNT, offsetof(step_options, from), .most = TIME_LIMIT},
    {"--before", FLAG_COUNT, offsetof(step_options, before), .most = TIME_LIMIT},
    {0},
};

static bool check_step(const void *given, jd_error *error) {
    const step_options *options = given;
    return options->from.given || options->before.given ||
           jd_fail(error, "'from' or 'before' must be given");
}

// Past either end it starts over at the other.
static bool give_next_hitch(const question *asked, jd_error *error) {
    (void)error;
    static const table_view view = {hitch_columns, .names = "number"};
    const step_options *options = asked->options;
    int64_t time = options->before.given ? options->before.value : options->from.value;
    rated_frames hitches = find_hitches(asked->asking, asked->frame_set, ALL_TIME).hitches;
    size_t next = 0;
    while (next < hitches.count && hitches.items[next].time.from < time) next++;
    if (options->before.given) next += hitches.count - 1;
    put_object(asked, NULL, &view, hitches.count ? &hitches.items[next % hitches.count] : NULL);
    ARRAY_FREE(hitches);
    return true;
}

static const answer hitch_route = {"hitch", give_next_hitch,
                                   PARAMETERS(step_parameters, step_options, .from.value = 0),
                                   .check = check_step, .is_slow = true};

// Of the hitches that start in one column of the widest strip, only the longest can be seen.
static void keep_longest_of_columns(rated_frames *hitches, int64_t duration) {
    int64_t column = duration / STRIP_COLUMNS + 1;
    size_t kept = 0;
    for (size_t i = 0; i < hitches->count; i++) {
        rated_frame next = hitches->items[i];
        if (!kept || next.time.from / column != hitches->items[kept - 1].time.from / column)
            hitches->items[kept++] = next;
        else if (length_of_range(next.time) > length_of_range(hitches->items[kept - 1].time))
            hitches->items[kept - 1] = next;
    }
    hitches->count = kept;
}

static bool give_hitches(const question *asked, jd_error *error) {
    (void)error;
    static const table_view view = {.columns = hitch_columns};
    rated_frames hitches = find_hitches(asked->asking, asked->frame_set, ALL_TIME).hitches;
    jd_begin_object(asked->out, NULL);
    jd_put_value(asked->out, "hitch_count", count_cell(hitches.count));
    keep_longest_of_columns(&hitches, trace_get_facts(asked->asking->file).duration);
    PUT_ARRAY(asked, "hitches", &view, hitches);
    jd_end(asked->out);
    ARRAY_FREE(hitches);
    return true;
}

static const answer hitches_route = {"hitches", give_hitches, .is_slow = true};

const feature explain_feature = {
    .commands = {&explain_command},
    .routes = {&explain_route, &hitch_route, &hitches_route},
};
