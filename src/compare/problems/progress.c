#include "compare/problems/progress.h"

#include <math.h>

#include "analysis/hitches.h"

static bool is_stop(process_end end) { return process_died(end) && !process_crashed(end); }

bool may_be_same_end(process_end a, process_end b) {
    if (a.kind == END_ABRUPT || b.kind == END_ABRUPT) return is_stop(a) && is_stop(b);
    return a.kind == b.kind && a.code == b.code;
}

process_end usual_end(const matched_process *process, side which) {
    const run_process *const *runs = process->in[which];
    process_end usual = {.kind = END_UNKNOWN};
    size_t most = 0;
    for (size_t i = 0; i < RUN_LIMIT; i++) {
        if (!runs[i] || runs[i]->end.kind == END_UNKNOWN) continue;
        size_t count = 0;
        for (size_t k = 0; k < RUN_LIMIT; k++)
            if (runs[k] && may_be_same_end(runs[i]->end, runs[k]->end)) count++;
        bool wins_tie = process_succeeded(runs[i]->end) || usual.kind == END_ABRUPT;
        if (count < most || (count == most && !wins_tie)) continue;
        usual = runs[i]->end;
        most = count;
    }
    return usual;
}

double time_taken(const run_frames *frames) { return (double)length_of_range(frames->time); }

double middle_of(const run_values *sorted) { return sorted->items[(sorted->count - 1) / 2]; }

usual_progress progress_of(const matched_frames *frames, side which) {
    usual_progress usual = {0};
    for (size_t i = 0; i < RUN_LIMIT; i++) {
        const run_frames *own = frames->in[which][i];
        if (!own) continue;
        usual.counts.items[usual.counts.count++] = (double)own->count;
        usual.lengths.items[usual.lengths.count++] = time_taken(own);
        usual.last_marks.items[usual.last_marks.count++] = (double)own->time.to;
    }
    sort_values(&usual.counts);
    sort_values(&usual.lengths);
    sort_values(&usual.last_marks);
    process_end end = usual_end(frames->process, which);
    bool is_stopped = process_died(end) || end.kind == END_RUNNING;
    // One of them may itself have ended early.
    usual.is_fixed_work = frames->first->name && !is_stopped && usual.counts.count >= 3 &&
                          usual.counts.items[1] == ARRAY_LAST(usual.counts);
    return usual;
}

// Runs that end early lie below the middle, so only those above it show the normal spread.
bool is_far_below(double value, const run_values *sorted) {
    double middle = middle_of(sorted), most = ARRAY_LAST(*sorted);
    return value < most / 2 || value < middle - fmax(middle / 10, 4 * (most - middle));
}
