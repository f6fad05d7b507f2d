#include "analysis/explain/explain.h"

#include <unistd.h>

#include "cli/command.h"
#include "cli/input.h"

typedef struct {
    optional_number worst;
} explain_options;

static explain_options given = {.worst.value = 20};

static const flag flags[] = {
    {"--worst", FLAG_COUNT, offsetof(explain_options, worst), "N",
     "look into the N longest hitches (default: 20)", NULL},
    {0},
};

static const flag process_flags[] = {
    {"--process", FLAG_TEXT, offsetof(range_options, process), "NAME",
     "the process of this name or pid (default: the one with the most frames)", NULL},
    {0},
};

static bool answer(const question *asked, jd_error *error) {
    query *asking = asked->asking;
    if (!asked->frame_set) return refuse_frameless(asking->file, error);
    explanations found =
        range_choices.frame.given
            ? explain_frame(asking, asked->frame_set, (uint64_t)range_choices.frame.value)
            : explain_hitches(asking, asked->frame_set, asked->range, (size_t)given.worst.value);
    if (!range_choices.frame.given && !range_choices.process && !range_choices.frame_set)
        note_other_sets(asking, asked->range, &found);
    print_explanations(standard_output(), trace_catalog(asking->file), &found, asked->format,
                       jd_terminal_width(STDOUT_FILENO));
    explanations_free(&found);
    return true;
}

static int run_explain(const command *self, char **words, int count) {
    (void)self, (void)count;
    return answer_question(words[0], false, answer);
}

const command explain_command = {
    .name = "explain",
    .purpose = "Say why the worst frames took so long",
    .usage = "TRACE [OPTIONS]",
    .details = "It compares each hitch with the frames around it, ranks call paths by their excess "
               "time, and follows the cause as far as the trace goes: to a lock and its holder, a "
               "fence, the scheduler or a sampled function.",
    .examples = {{"The hitches, grouped by cause", "run.judder"},
                 {"One frame, hitch or not", "run.judder --frame 12"}},
    .groups =
        {{flags, &given}, {process_flags, &range_choices}, RANGE_FLAGS, INPUT_FLAGS, FORMAT_FLAGS},
    .least_words = 1,
    .most_words = 1,
    .run = run_explain,
};
