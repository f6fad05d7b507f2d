// A program may be idle when it is stopped, or slow to shut down, and is then so in the base too.
#include "compare/problems/progress.h"

#include <inttypes.h>
#include <math.h>

#include "analysis/frames.h"
#include "base/units.h"

static const run_frames *own_frames(const frames_in_run *at) {
    return at->frames->in[at->which][at->run_index];
}

static const run_process *own_process(const frames_in_run *at) {
    return at->frames->process->in[at->which][at->run_index];
}

// Whether it is too long for a mere hitch, in a run that took so long.
static bool is_long_stall(int64_t stall, double run_length) {
    return is_stall(stall) && (double)stall >= fmin(run_length / 10, SURE_HANG_NS);
}

static int64_t end_time_of(const run_process *process) {
    return GREATER(process->end.time, process->totals.time.to);
}

// ---- Processes with frames

static bool has_frame_near(const matched_frames *frames, int64_t length) {
    for (size_t i = 0; i < RUN_LIMIT; i++) {
        const run_frames *base = frames->in[BASE][i];
        if (base && GREATER(base->longest, base->unfinished) >= length / 2) return true;
    }
    return false;
}

static char *describe_hung_frame(const frames_in_run *at) {
    const run_frames *own = own_frames(at);
    double stall = (double)own->unfinished;
    if (!is_long_stall(own->unfinished, time_taken(own)) || stall < 10 * pace_of(own)) return NULL;
    if (has_frame_near(at->frames, own->unfinished)) return NULL;
    char time[UNIT_TEXT_SIZE], room[PROCESS_END_TEXT_SIZE];
    return jd_make_text("hung in frame %" PRIu64 " for %s, until it %s", own->count,
                        jd_format_duration(time, stall),
                        process_end_text(own_process(at)->end, room));
}

static int64_t time_after_frames(const run_process *process) {
    int64_t last_mark = 0;
    for (size_t i = 0; i < process->sets.count; i++)
        last_mark = GREATER(last_mark, process->sets.items[i].time.to);
    return end_time_of(process) - last_mark;
}

// A faster build that waits for something else has its frames sooner, and ends no later.
static bool is_only_early(const frames_in_run *at, const usual_progress *usual) {
    if ((double)own_frames(at)->count < middle_of(&usual->counts)) return false;
    int64_t end = end_time_of(own_process(at));
    for (size_t i = 0; i < RUN_LIMIT; i++) {
        const run_process *base = at->frames->process->in[BASE][i];
        if (base && end - end_time_of(base) < SURE_HANG_NS / 2) return true;
    }
    return false;
}

// A handler of the signal that ends a hang may let the program exit as if nothing had happened.
static char *describe_late_end(const frames_in_run *at) {
    const run_process *own = own_process(at);
    double late = (double)time_after_frames(own);
    if (late < SURE_HANG_NS || late < 10 * pace_of(own_frames(at))) return NULL;
    side model = at->frames->counts[BASE] ? BASE : HEAD;
    run_values others = {0};
    for (size_t i = 0; i < RUN_LIMIT; i++) {
        const run_process *other = at->frames->process->in[model][i];
        if (other) others.items[others.count++] = (double)time_after_frames(other);
    }
    sort_values(&others);
    double usual = model == BASE ? ARRAY_LAST(others) : middle_of(&others);
    usual_progress progress = progress_of(at->frames, model);
    if (late <= 2 * usual || is_only_early(at, &progress)) return NULL;
    // One that is stopped from outside may be in the midst of a frame that is always long.
    if (!progress.is_fixed_work && has_frame_near(at->frames, (int64_t)late)) return NULL;
    char time[UNIT_TEXT_SIZE], usual_time[UNIT_TEXT_SIZE];
    return jd_make_text("hung for %s after its last frame, while %s runs end within %s of theirs",
                        jd_format_duration(time, late), model == BASE ? "the base's" : "other",
                        jd_format_duration(usual_time, fmax(usual, 0)));
}

// ---- Work without frames
//
// A faster worker is idle for longer too. Only one that hung has also left work undone.

static bool has_left_work(uint64_t calls, run_values usual) {
    sort_values(&usual);
    bool is_fixed = usual.count >= 3 && usual.items[0] == ARRAY_LAST(usual);
    return is_fixed ? (double)calls < usual.items[0] : is_far_below((double)calls + 1, &usual);
}

static int64_t silence_of(const run_process *process) {
    return end_time_of(process) - process->activity.last_step;
}

static double lifetime_of(const run_process *process) {
    return (double)(end_time_of(process) - process->totals.time.from);
}

static char *describe_silence(const frames_in_run *at) {
    const run_process *own = own_process(at);
    int64_t silence = silence_of(own);
    if (!is_long_stall(silence, lifetime_of(own))) return NULL;
    run_values calls = {0};
    for (size_t i = 0; i < RUN_LIMIT; i++) {
        const run_process *base = at->frames->process->in[BASE][i];
        if (!base) continue;
        if (silence_of(base) >= silence / 2) return NULL;
        calls.items[calls.count++] = (double)base->activity.calls;
    }
    if (!calls.count || !has_left_work(own->activity.calls, calls)) return NULL;
    char time[UNIT_TEXT_SIZE];
    return jd_make_text("hung for %s after %" PRIu64 " zones, while the base's runs have %.0f",
                        jd_format_duration(time, (double)silence), own->activity.calls,
                        level_of(calls));
}

// One thread may be stuck while the others of its process go on.
static char *describe_stuck_zone(const frames_in_run *at, const zone_tally *own) {
    if (!is_long_stall(own->open_for, lifetime_of(own_process(at)))) return NULL;
    run_values calls = {0};
    for (size_t i = 0; i < RUN_LIMIT; i++) {
        const run_process *base = at->frames->process->in[BASE][i];
        const zone_tally *usual = base ? find_tally(&base->activity, own->name) : NULL;
        if (!usual) continue;
        if (usual->longest >= own->open_for / 10) return NULL;
        calls.items[calls.count++] = (double)usual->calls;
    }
    if (!calls.count || !has_left_work(own->calls, calls)) return NULL;
    char time[UNIT_TEXT_SIZE];
    return jd_make_text("hung in the zone '%s' for %s, after %" PRIu64
                        " calls of it, while the base's runs have %.0f",
                        catalog_string(&at->matched->runs->names.labels, own->name),
                        jd_format_duration(time, (double)own->open_for), own->calls,
                        level_of(calls));
}

char *describe_hang(const frames_in_run *at) {
    const run_process *process = own_process(at);
    char *told = describe_hung_frame(at);
    // The rest is about the whole process, and so is looked at once.
    if (told || own_frames(at) != main_frames(process)) return told;
    const zone_activity *activity = &process->activity;
    for (size_t i = 0; !told && i < activity->tallies.count; i++)
        told = describe_stuck_zone(at, &activity->tallies.items[i]);
    if (told) return told;
    return process->sets.count ? describe_late_end(at) : describe_silence(at);
}
