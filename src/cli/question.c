// Puts a command line to an answer.
#include <stdio.h>
#include <string.h>

#include "analysis/tracks.h"
#include "cli/command.h"
#include "cli/input.h"

typedef struct {
    command shown; // first, so that the command leads to the rest
    const answer *which;
    void *options;
    text_list threads;
    bool verify;
    char usage[64];
} answering_command;

static const flag thread_flags[] = {
    {"--thread", FLAG_TEXTS, 0, "NAME",
     .help = "only threads of this name, group or id; repeatable"},
    {0},
};

static const flag process_flags[] = {
    {"--process", FLAG_TEXT, offsetof(range_options, process), "NAME",
     .help = "the process of this name or pid (default: the one with the most frames)"},
    {0},
};

static const flag verify_flags[] = {
    {"--verify", FLAG_SWITCH, .help = "check every checksum, also in a file over 32 MB"},
    {0},
};

static bool put_question(const answering_command *self, query *asking, const char *operand,
                         jd_error *error) {
    jd_sink out = standard_sink();
    question asked = {asking,
                      trace_catalog(asking->file),
                      &out,
                      self->options,
                      .process = range_choices.process,
                      .operand = operand,
                      .frame = range_choices.frame,
                      .is_set_chosen = range_choices.frame_set || range_choices.process};
    bool is_answered =
        choose_range(asking, &asked.range, &asked.frame_set, error) &&
        (!self->which->suits ||
         select_tracks(asking->file, &(text_list){0}, &self->threads, &asked.tracks, error)) &&
        self->which->give(&asked, error);
    ARRAY_FREE(asked.tracks);
    return is_answered;
}

static int run_answer(const command *shown, char **words, int count) {
    (void)count;
    const answering_command *self = (const answering_command *)shown;
    jd_error error;
    if (self->which->check && !self->which->check(self->options, &error))
        return refuse_usage(shown, &error);
    trace *file = open_trace(words[0], self->verify);
    if (!file) return EXIT_UNUSABLE;
    query asking = query_start(file, NULL);
    bool is_answered = put_question(self, &asking, words[1], &error);
    query_end(&asking);
    close_trace(file);
    return is_answered ? EXIT_OK : refuse(&error);
}

const command *command_for(const answer *which) {
    answering_command *self = jd_alloc(1, sizeof *self);
    self->which = which;
    self->options = default_options(which);
    self->shown = (command){which->name,      which->purpose,  "TRACE [OPTIONS]", which->details,
                            .least_words = 1, .most_words = 1, .run = run_answer};
    if (which->operand) {
        snprintf(self->usage, sizeof self->usage, "TRACE %s [OPTIONS]", which->operand);
        self->shown.usage = self->usage;
        self->shown.least_words = self->shown.most_words = 2;
    }
    memcpy(self->shown.examples, which->examples, sizeof which->examples);

    flag_group *group = self->shown.groups;
    if (which->parameters) *group++ = (flag_group){which->parameters, self->options};
    if (which->suits) *group++ = (flag_group){thread_flags, &self->threads};
    if (which->takes_process) *group++ = (flag_group){process_flags, &range_choices};
    if (which->offers_verify) *group++ = (flag_group){verify_flags, &self->verify};
    if (which->takes_range) *group++ = (flag_group)RANGE_FLAGS;
    *group++ = (flag_group)INPUT_FLAGS;
    *group = (flag_group)FORMAT_FLAGS;
    return &self->shown;
}
