// A run that stopped before its end has only its first frames, and those may be as fast as ever.
#include <inttypes.h>
#include <math.h>

#include "analysis/frames.h"
#include "analysis/hitches.h"
#include "base/units.h"
#include "compare/problems.h"
#include "os/processes.h"

// A stall of this length is no mere hitch, however long the run was.
enum { SURE_HANG_NS = 1000000000 };

// ---- How a process ended

static bool is_stop(process_end end) { return process_died(end) && !process_crashed(end); }

// Whether the system tells the signal that ended a grandchild depends on who reaps it first.
static bool may_be_same(process_end a, process_end b) {
    if (a.kind == END_ABRUPT || b.kind == END_ABRUPT) return is_stop(a) && is_stop(b);
    return a.kind == b.kind && a.code == b.code;
}

static bool is_clean_exit(process_end end) { return end.kind == END_EXIT && end.code == 0; }

// The commonest that is known. Of those that tie it is a clean exit, or else one that is not
// abrupt.
static process_end usual_end(const matched_process *process, side which) {
    const run_process *const *runs = process->in[which];
    process_end usual = {.kind = END_UNKNOWN};
    size_t most = 0;
    for (size_t i = 0; i < RUN_LIMIT; i++) {
        if (!runs[i] || runs[i]->end.kind == END_UNKNOWN) continue;
        size_t count = 0;
        for (size_t k = 0; k < RUN_LIMIT; k++)
            if (runs[k] && may_be_same(runs[i]->end, runs[k]->end)) count++;
        bool wins_tie = is_clean_exit(runs[i]->end) || usual.kind == END_ABRUPT;
        if (count < most || (count == most && !wins_tie)) continue;
        usual = runs[i]->end;
        most = count;
    }
    return usual;
}

static bool is_in_base(const matched_process *process) {
    for (size_t i = 0; i < RUN_LIMIT; i++)
        if (process->in[BASE][i]) return true;
    return false;
}

// Whether it can pass where the base does not show that it is meant. These signals are how a
// benchmark is stopped. An abrupt end may be one of them or a crash, which only the length of the
// base's runs tells apart.
static bool is_ordinary(const matched_process *process, process_end end) {
    if (end.kind == END_EXIT) return is_clean_exit(end);
    if (end.kind == END_ABRUPT) return is_in_base(process);
    return end.kind != END_SIGNAL || signal_is_stop_request(end.code);
}

static char *tell_odd_end(const matched_process *process, side which, size_t run_index,
                          const char *path) {
    process_end end = process->in[which][run_index]->end;
    if (end.kind == END_UNKNOWN) return NULL;
    side model = usual_end(process, BASE).kind == END_UNKNOWN ? HEAD : BASE;
    char own[PROCESS_END_TEXT_SIZE], other[PROCESS_END_TEXT_SIZE];
    if (model == HEAD && !is_ordinary(process, end))
        return jd_make_text("in %s, %s %s%s", path, process->label, process_end_text(end, own),
                            end.kind == END_ABRUPT
                                ? ", perhaps by a crash; give runs of a base that ends the same "
                                  "way, or let 'judder record' start it directly"
                                : "");
    process_end usual = usual_end(process, model);
    if (may_be_same(end, usual)) return NULL;
    return jd_make_text("in %s, %s %s, while in %s runs it %s", path, process->label,
                        process_end_text(end, own), model == which ? "other" : "the base's",
                        process_end_text(usual, other));
}

// ---- How far its frames got

static double length_of(const run_frames *frames) { return (double)length_of_range(frames->time); }

// What the runs of one side did, each in rising order.
typedef struct {
    run_values counts, lengths, last_marks;
    bool is_fixed_work; // the program stops by itself after a certain number of frames
} usual_progress;

static double middle_of(const run_values *sorted) { return sorted->items[(sorted->count - 1) / 2]; }

static usual_progress progress_of(const matched_frames *frames, side which) {
    usual_progress usual = {0};
    for (size_t i = 0; i < RUN_LIMIT; i++) {
        const run_frames *own = frames->in[which][i];
        if (!own) continue;
        usual.counts.items[usual.counts.count++] = (double)own->count;
        usual.lengths.items[usual.lengths.count++] = length_of(own);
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
static bool is_far_below(double value, const run_values *sorted) {
    double middle = middle_of(sorted), most = ARRAY_LAST(*sorted);
    return value < most / 2 || value < middle - fmax(middle / 10, 4 * (most - middle));
}

// A faster build does a fixed work in less time, and a slower one makes fewer frames in a fixed
// time. Only a run that ended early has less of both.
static bool falls_short(const run_frames *own, process_end end, const usual_progress *usual) {
    double count = (double)own->count, length = length_of(own);
    double usual_count = middle_of(&usual->counts), usual_length = middle_of(&usual->lengths);
    // A build may well have fewer zones than its base.
    if (!own->name) return 2 * count < usual_count && 2 * length < usual_length;
    // A program that keeps a steady rate for a fixed time also has the same count in each run.
    if (usual->is_fixed_work)
        return count < usual_count &&
               fabs(length - usual_length) > fmax(2 * pace_of(own), usual_length / 100);
    // Whatever stops a program from outside also counts the time that it took to start.
    if (process_died(end) && !is_far_below((double)own->time.to, &usual->last_marks)) return false;
    return is_far_below(count + 1, &usual->counts) &&
           is_far_below(length + pace_of(own), &usual->lengths);
}

static bool end_together(const run_frames *a, const run_frames *b) {
    double margin = length_of(a) / 10 + 2 * (pace_of(a) + pace_of(b));
    return fabs((double)(a->time.to - b->time.to)) <= margin;
}

static bool usually_end_together(const matched_frames *a, const matched_frames *b, side which) {
    size_t together = 0;
    for (size_t i = 0; i < RUN_LIMIT; i++)
        if (a->in[which][i] && b->in[which][i] && end_together(a->in[which][i], b->in[which][i]))
            together++;
    return 2 * together > a->counts[which];
}

typedef struct {
    const matching *matched;
    const matched_frames *frames;
    side which;
    size_t run_index;
} frames_in_run;

static process_end end_in(const frames_in_run *at, const matched_frames *frames) {
    return frames->process->in[at->which][at->run_index]->end;
}

// Some frames only go along with other work, and are fewer when that is faster: those of a server
// beside a game, or of a loading screen before it.
static bool follows(const frames_in_run *at, const matched_frames *leader, side model) {
    const run_frames *own = at->frames->in[at->which][at->run_index];
    const run_frames *other = leader->in[at->which][at->run_index];
    if (leader == at->frames || !other || !other->name || !leader->counts[model]) return false;
    usual_progress usual = progress_of(leader, model);
    if (falls_short(other, end_in(at, leader), &usual)) return false;
    if (usually_end_together(at->frames, leader, model))
        return usual.is_fixed_work && end_together(own, other);
    return leader->process == at->frames->process && other->time.to > own->time.to &&
           !progress_of(at->frames, model).is_fixed_work;
}

static char *tell_early_end(const frames_in_run *at, side model, const char *what,
                            const char *path) {
    const run_frames *own = at->frames->in[at->which][at->run_index];
    if (!at->frames->counts[model]) return NULL;
    usual_progress usual = progress_of(at->frames, model);
    if (!falls_short(own, end_in(at, at->frames), &usual)) return NULL;
    for (size_t i = 0; i < at->matched->frames.count; i++)
        if (follows(at, &at->matched->frames.items[i], model)) return NULL;
    char own_time[UNIT_TEXT_SIZE], usual_time[UNIT_TEXT_SIZE];
    bool is_own_side = model == at->which;
    return jd_make_text(
        "in %s, %s ended early, after %" PRIu64 " %s in %s, while %s runs have %.0f in %s", path,
        what, own->count, own->name ? "frames" : "outermost zones",
        jd_format_duration(own_time, length_of(own)), is_own_side ? "other" : "the base's",
        is_own_side ? ARRAY_LAST(usual.counts) : middle_of(&usual.counts),
        jd_format_duration(usual_time,
                           is_own_side ? ARRAY_LAST(usual.lengths) : middle_of(&usual.lengths)));
}

// A server may be idle when it is stopped, and is then so in the base too.
static char *tell_hang(const frames_in_run *at, const char *what, const char *path) {
    const run_frames *own = at->frames->in[at->which][at->run_index];
    double stall = (double)own->unfinished;
    if (!is_stall(own->unfinished) || stall < 10 * pace_of(own)) return NULL;
    if (stall < fmin(length_of(own) / 10, SURE_HANG_NS)) return NULL;
    for (size_t i = 0; i < RUN_LIMIT; i++) {
        const run_frames *base = at->frames->in[BASE][i];
        if (base && GREATER(base->longest, base->unfinished) >= own->unfinished / 2) return NULL;
    }
    char time[UNIT_TEXT_SIZE], room[PROCESS_END_TEXT_SIZE];
    return jd_make_text("in %s, %s hung in frame %" PRIu64 " for %s, until it %s", path, what,
                        own->count, jd_format_duration(time, stall),
                        process_end_text(end_in(at, at->frames), room));
}

// ---- All runs

static bool has_any_frames(const matching *matched) {
    return matched->processes.count && matched->processes.items[0].first->sets.count;
}

// The first thing that is wrong with some frames in a run, or NULL.
static char *tell_bad_ending(const frames_in_run *at) {
    const char *path = at->matched->runs->sides[at->which].items[at->run_index].path;
    // How long a process without frames works depends on those that have them.
    bool shows_progress = at->frames->first->name || !has_any_frames(at->matched);
    char *what = describe_frames(at->matched, at->frames);
    char *told = tell_hang(at, what, path);
    if (!told) told = tell_odd_end(at->frames->process, at->which, at->run_index, path);
    if (!told && shows_progress) told = tell_early_end(at, BASE, what, path);
    if (!told && shows_progress && at->which == HEAD) told = tell_early_end(at, HEAD, what, path);
    free(what);
    return told;
}

void find_bad_endings(const matching *matched, problem_array *found) {
    for (side which = BASE; which < SIDES; which++)
        for (size_t run_index = 0; run_index < matched->runs->sides[which].count; run_index++) {
            const char *crash = matched->runs->sides[which].items[run_index].crash;
            char *told = crash ? jd_copy_text(crash) : NULL;
            for (size_t i = 0; !told && i < matched->frames.count; i++) {
                frames_in_run at = {matched, &matched->frames.items[i], which, run_index};
                if (at.frames->process->is_chosen && at.frames->in[which][run_index])
                    told = tell_bad_ending(&at);
            }
            if (told) ARRAY_PUSH(*found, told);
        }
}
