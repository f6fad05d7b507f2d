// A run that stopped before its end has only its first frames, and those may be as fast as ever.
#include <inttypes.h>
#include <math.h>

#include "base/units.h"
#include "compare/problems/problems.h"
#include "compare/problems/progress.h"
#include "os/processes.h"

// ---- How a process ended

static bool is_in_base(const matched_process *process) {
    for (size_t i = 0; i < RUN_LIMIT; i++)
        if (process->in[BASE][i]) return true;
    return false;
}

// These signals are how a benchmark is stopped.
static bool is_stop_signal(process_end end) {
    return end.kind == END_SIGNAL && signal_is_stop_request(end.code);
}

// Whether it can pass where the base does not show that it is meant. An abrupt end may be a stop or
// a crash, which only the length of the base's runs tells apart.
static bool is_ordinary(const matched_process *process, process_end end) {
    if (end.kind == END_EXIT) return process_succeeded(end);
    if (end.kind == END_ABRUPT) return is_in_base(process);
    return end.kind != END_SIGNAL || is_stop_signal(end);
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
    if (may_be_same_end(end, usual)) return NULL;
    return jd_make_text("in %s, %s %s, while in %s runs it %s", path, process->label,
                        process_end_text(end, own), model == which ? "other" : "the base's",
                        process_end_text(usual, other));
}

static bool has_like_failure(const build_run *other, process_end end) {
    for (size_t i = 0; i < other->failures.count; i++)
        if (may_be_same_end(other->failures.items[i].end, end)) return true;
    return false;
}

// With no base, only the status of `timeout` is known to be harmless.
static bool is_usual_failure(const build_runs *runs, const build_run *own, process_end end) {
    if (!runs->sides[BASE].count)
        return end.kind == END_EXIT ? end.code == TIMEOUT_STATUS : is_stop_signal(end);
    if (own == runs->sides[BASE].items && runs->sides[BASE].count == 1) return true;
    for (size_t i = 0; i < runs->sides[BASE].count; i++) {
        const build_run *base = &runs->sides[BASE].items[i];
        if (base != own && has_like_failure(base, end)) return true;
    }
    return false;
}

static char *tell_odd_failure(const build_runs *runs, const build_run *own) {
    for (size_t i = 0; i < own->failures.count; i++) {
        const bare_failure *failure = &own->failures.items[i];
        if (is_usual_failure(runs, own, failure->end)) continue;
        char room[PROCESS_END_TEXT_SIZE];
        return jd_make_text("in %s, %s %s%s", own->path,
                            catalog_string(&runs->names.labels, failure->name),
                            process_end_text(failure->end, room),
                            runs->sides[BASE].count ? ", unlike in the base's runs" : "");
    }
    return NULL;
}

// ---- How far its frames got

// A faster build does a fixed work in less time, and a slower one makes fewer frames in a fixed
// time. Only a run that ended early has less of both.
static bool falls_short(const run_frames *own, process_end end, const usual_progress *usual) {
    double count = (double)own->count, length = time_taken(own);
    double usual_count = middle_of(&usual->counts), usual_length = middle_of(&usual->lengths);
    // A build may well have fewer zones than its base.
    if (!own->name) return 2 * count < usual_count && 2 * length < usual_length;
    // A program that keeps a steady rate for a fixed time also has the same count in each run, but
    // for a frame or two that fall just outside that time.
    double rounding = fmin(fmax(usual_count / 50, 1), usual_count / 10);
    if (usual->is_fixed_work)
        return count < usual_count - rounding &&
               fabs(length - usual_length) > fmax(2 * pace_of(own), usual_length / 100);
    // Whatever stops a program from outside also counts the time that it took to start.
    if (process_died(end) && !is_far_below((double)own->time.to, &usual->last_marks)) return false;
    return is_far_below(count + 1, &usual->counts) &&
           is_far_below(length + pace_of(own), &usual->lengths);
}

static bool end_together(const run_frames *a, const run_frames *b) {
    double margin = time_taken(a) / 10 + 2 * (pace_of(a) + pace_of(b));
    return fabs((double)(a->time.to - b->time.to)) <= margin;
}

static bool usually_end_together(const matched_frames *a, const matched_frames *b, side which) {
    size_t together = 0;
    for (size_t i = 0; i < RUN_LIMIT; i++)
        if (a->in[which][i] && b->in[which][i] && end_together(a->in[which][i], b->in[which][i]))
            together++;
    return 2 * together > a->counts[which];
}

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
        jd_format_duration(own_time, time_taken(own)), is_own_side ? "other" : "the base's",
        is_own_side ? ARRAY_LAST(usual.counts) : middle_of(&usual.counts),
        jd_format_duration(usual_time,
                           is_own_side ? ARRAY_LAST(usual.lengths) : middle_of(&usual.lengths)));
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
    char *hang = describe_hang(at);
    char *told = hang ? jd_make_text("in %s, %s %s", path, what, hang) : NULL;
    free(hang);
    if (!told) told = tell_odd_end(at->frames->process, at->which, at->run_index, path);
    if (!told && shows_progress) told = tell_early_end(at, BASE, what, path);
    if (!told && shows_progress && at->which == HEAD) told = tell_early_end(at, HEAD, what, path);
    free(what);
    return told;
}

void find_bad_endings(const matching *matched, problem_array *found) {
    for (side which = BASE; which < SIDES; which++)
        for (size_t run_index = 0; run_index < matched->runs->sides[which].count; run_index++) {
            const build_run *own = &matched->runs->sides[which].items[run_index];
            char *told = own->crash ? jd_copy_text(own->crash) : NULL;
            for (size_t i = 0; !told && i < matched->frames.count; i++) {
                frames_in_run at = {matched, &matched->frames.items[i], which, run_index};
                if (at.frames->process->is_chosen && at.frames->in[which][run_index])
                    told = tell_bad_ending(&at);
            }
            if (!told) told = tell_odd_failure(matched->runs, own);
            if (told) ARRAY_PUSH(*found, told);
        }
}
