#include "analysis/trace_report.h"

#include "analysis/frames.h"

static zone_label label_of(void *context, uint32_t site) {
    const catalog *all = trace_catalog(context);
    return (zone_label){catalog_site_name(all, site), catalog_site_system(all, site)};
}

// Each process measures its own, so this takes their mean by number of zones.
static zone_overhead overhead_of(const trace *file, const track_list *tracks) {
    const catalog *all = trace_catalog(file);
    zone_overhead sum = {0};
    double zones = 0;
    for (size_t i = 0; i < tracks->count; i++) {
        const catalog_track *track = catalog_get_track(all, tracks->items[i]);
        const catalog_process *process = catalog_get_process(all, track->process);
        const extent *holds = trace_extent(file, tracks->items[i]);
        if (!holds || !track_kinds[track->kind].is_marked) continue;
        zones += (double)holds->count;
        sum.inner += (double)holds->count * process->inner_ps / 1000;
        sum.outer += (double)holds->count * process->outer_ps / 1000;
    }
    return zones > 0 ? (zone_overhead){sum.inner / zones, sum.outer / zones} : sum;
}

typedef struct {
    query *asking;
    time_range range, worst_lap;
    const report_options *options;
    zone_overhead overhead;
    report *out;
} report_job;

static bool add_section(const report_job *job, const track_list *tracks,
                        const catalog_track *thread) {
    path_tree calls = {.times_only_ended = true}, lap = {0};
    range_paths(job->asking, tracks, job->range, &calls);
    range_paths(job->asking, tracks, job->worst_lap, &lap);
    trace *file = job->asking->file;
    report_input input = {
        .thread = thread ? catalog_string(trace_catalog(file), thread->name) : NULL,
        .tid = thread ? thread->tid : 0,
        .calls = &calls,
        .worst_lap = &lap,
        .label_of = label_of,
        .context = file,
        .tick_ns = 1,
        .overhead = job->overhead,
    };
    bool added = jd_report_add(job->out, &input, job->options);
    jd_paths_free(&calls);
    jd_paths_free(&lap);
    return added;
}

static int by_pair(const void *a, const void *b) {
    return ORDER(*(const uint64_t *)a, *(const uint64_t *)b);
}

// Lanes go into their track's section, and samples and locks into their thread's.
static uint32_t section_of(const catalog *all, uint32_t id) {
    uint32_t owner = catalog_lane_owner(all, id);
    const catalog_track *track = catalog_get_track(all, owner);
    return track_kinds[track->kind].is_part_of_thread && track->parent ? track->parent : owner;
}

static bool add_section_per_track(const report_job *job, const track_list *tracks) {
    const catalog *all = trace_catalog(job->asking->file);
    ARRAY(uint64_t) pairs = {0};
    for (size_t i = 0; i < tracks->count; i++)
        ARRAY_PUSH(pairs, jd_pair(section_of(all, tracks->items[i]), tracks->items[i]));
    ARRAY_SORT(pairs, by_pair);

    bool added = true;
    track_list lanes = {0};
    for (size_t i = 0; added && i < pairs.count; i++) {
        uint32_t owner = (uint32_t)(pairs.items[i] >> 32);
        ARRAY_PUSH(lanes, (uint32_t)pairs.items[i]);
        if (i + 1 < pairs.count && pairs.items[i + 1] >> 32 == owner) continue;
        added = add_section(job, &lanes, catalog_get_track(all, owner));
        lanes.count = 0;
    }
    ARRAY_FREE(lanes);
    ARRAY_FREE(pairs);
    return added;
}

bool report_on_trace(query *asking, const track_list *tracks, time_range range, uint32_t frame_set,
                     const report_options *options, report *out, jd_error *error) {
    report_job job = {asking, range, .options = options, .out = out};
    if (options->compensate) job.overhead = overhead_of(asking->file, tracks);
    trace_zone worst;
    if (frame_set && find_worst_frame(asking, frame_set, range, &worst)) {
        job.worst_lap = (time_range){GREATER(worst.start, range.from), LESSER(worst.end, range.to)};
        out->lap_name = "frame";
        out->worst_lap_number = worst.number;
        out->worst_lap_ns = (uint64_t)(worst.end - worst.start);
    }
    const catalog *all = trace_catalog(asking->file);
    for (size_t i = 0; i < tracks->count; i++)
        out->is_estimated |= track_kinds[catalog_track_kind(all, tracks->items[i])].is_estimated;
    bool added =
        options->per_thread ? add_section_per_track(&job, tracks) : add_section(&job, tracks, NULL);
    return added ||
           jd_fail(error,
                   "%s has too many call paths for the memory there is; report on a shorter range",
                   trace_path(asking->file));
}
