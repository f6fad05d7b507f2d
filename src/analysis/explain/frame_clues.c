// What the rest of the trace says of a frame as a whole.
#include <stdlib.h>

#include "analysis/explain/inquiry.h"

static const clue_kind spread_clue = {.key = "spread"};
static const clue_kind saving_clue = {"saving", .is_listed_apart = true};
static const clue_kind refresh_clue = {"missed_refresh", .is_listed_apart = true};

// Where no path stands out, what they have in common may: a parent, or a lack of processors.
static void find_common_ground(inquiry *self, const contrast *compared, explanation *answer,
                               int64_t excess) {
    stretch frames[] = {{.time = answer->frame.time}, {.time = compared->rows.items[0].usual}};
    int64_t states[THREAD_STATES];
    weigh_states(self, self->thread, &(path_times){{frames, 1, 1}, {frames + 1, 1, 1}}, states);
    if (states[STATE_PREEMPTED] > excess / 2)
        jd_put_format(
            &add_first_clue(&answer->clues, &preempted_clue, states[STATE_PREEMPTED])->text,
            "In all, the thread was preempted by other work for %s more than usual.",
            DURATION(states[STATE_PREEMPTED]));

    path_weights weights = {0};
    for (size_t i = 0; i < compared->rows.count; i++)
        ARRAY_PUSH(weights, compared->rows.items[i].excess);
    int64_t weight;
    uint32_t parent = heaviest_subtree(&compared->paths, &weights, &weight);
    ARRAY_FREE(weights);
    if (weight <= excess / 2) return;
    clue *told = add_clue(&answer->clues, &spread_clue, weight);
    jd_put_format(&told->text, "No one zone stands out: %s is spread over ", DURATION(weight));
    jd_put_format(&told->text, parent ? "the zones in " : "the whole frame");
    put_path(&told->text, self->catalog, &compared->paths, parent);
    jd_put_format(&told->text, ".");
}

void add_saving_clue(explanation *answer, const char *name, int64_t saved, int64_t usual) {
    if (!answer->causes.count || saved <= 0 || saved < answer->causes.items[0].excess / 10) return;
    jd_put_format(&add_clue(&answer->clues, &saving_clue, -saved)->text,
                  "%s took less than its usual %s, which hid part of the excess.", name,
                  DURATION(usual));
}

// A paced frame gives up its idle time first, so its causes add up to more than it ran over.
static void find_saving(inquiry *self, const contrast *compared, explanation *answer) {
    if (find_clue(&answer->clues, &saving_clue)) return;
    uint32_t most = 0;
    for (uint32_t i = 1; i < compared->rows.count; i++)
        if (compared->rows.items[i].excess < compared->rows.items[most].excess) most = i;
    jd_buffer name = {0};
    if (most) put_path(&name, self->catalog, &compared->paths, most);
    else
        jd_put_format(&name, self->has_own_zones ? "The time in no zone" : "The rest of the frame");
    const path_row *row = &compared->rows.items[most];
    add_saving_clue(answer, text_of(&name), -row->excess, row->usage.typical_self);
    ARRAY_FREE(name);
}

static bool takes_whole_periods(int64_t length, int64_t period, int64_t slack) {
    int64_t beats = (length + period / 2) / period;
    return beats > 0 && llabs(length - beats * period) <= slack;
}

// A display has a rate that displays have, and holds nearly all frames to it.
static bool is_paced(const neighbourhood *around, int64_t slack) {
    int64_t period = around->frame.typical;
    size_t on_beat = 0;
    for (size_t i = 0; i < around->count; i++)
        if (takes_whole_periods(length_of_range(around->neighbours[i]), period, slack)) on_beat++;
    return 4 * on_beat >= 3 * around->count;
}

// A thread that wakes on the beat but has to wait for a processor ends its frame that much later.
static int64_t slack_of_beat(inquiry *self) {
    int64_t period = self->around.frame.typical, latest = 0;
    for (size_t i = 0; i < self->around.count; i++) {
        stretch neighbour = {.time = self->around.neighbours[i]};
        int64_t states[THREAD_STATES];
        weigh_states(self, self->thread, &(path_times){.here = {&neighbour, 1, 1}}, states);
        latest = GREATER(latest, states[STATE_PREEMPTED]);
    }
    return LESSER(period / 20 + latest, period / 5);
}

// A frame that is paced by the display and runs over by a little then waits for a whole refresh.
bool fits_missed_refresh(inquiry *self, int64_t time, int64_t usual) {
    int64_t length = length_of_range(self->around.frame.time), period = self->around.frame.typical;
    int64_t excess = time - usual, overrun = length - period - excess;
    if (period < SHORTEST_REFRESH_NS || time > period ||
        excess <= GREATER(period / 20, LEAST_HITCH_NS) || overrun < GREATER(usual, period / 50))
        return false;
    int64_t slack = slack_of_beat(self);
    return is_paced(&self->around, slack) && takes_whole_periods(length, period, slack);
}

void add_refresh_clue(explanation *answer, const char *name, int64_t excess) {
    bool missed_one = length_of_range(answer->frame.time) < answer->frame.typical / 2 * 5;
    jd_put_format(&add_clue(&answer->clues, &refresh_clue, excess)->text,
                  "%s then waited for the next refresh, as the frame had missed %s.", name,
                  missed_one ? "its own" : "several");
}

void find_missed_refresh(inquiry *self, contrast *compared, explanation *answer) {
    for (uint32_t i = 1; i < compared->rows.count; i++) {
        path_row *row = &compared->rows.items[i];
        if (row->usage.typical_calls != 1 ||
            !sounds_like_pacing(self->catalog, compared->paths.nodes[i].site) ||
            !fits_missed_refresh(self, row->usage.self, row->usage.typical_self))
            continue;
        jd_buffer name = {0};
        put_path(&name, self->catalog, &compared->paths, i);
        add_refresh_clue(answer, text_of(&name), row->excess);
        ARRAY_FREE(name);
        row->excess = 0;
        return;
    }
}

void find_frame_clues(inquiry *self, uint32_t set, const contrast *compared, explanation *answer) {
    int64_t excess = length_of_range(answer->frame.time) - answer->frame.typical;
    if (excess <= 0) return;
    for (size_t i = 0; nth_clue_finder(i); i++)
        if (nth_clue_finder(i)->find_in_frame)
            nth_clue_finder(i)->find_in_frame(self, set, answer, excess);
    if (!answer->causes.count) return;
    int64_t explained = 0;
    for (size_t i = 0; i < answer->clues.count; i++)
        if (answer->clues.items[i].kind == &refresh_clue) excess -= answer->clues.items[i].excess;
    for (size_t i = 0; i < LESSER(answer->causes.count, 2); i++)
        explained += answer->causes.items[i].excess;
    if (explained < excess / 2) find_common_ground(self, compared, answer, excess);
    find_saving(self, compared, answer);
}
