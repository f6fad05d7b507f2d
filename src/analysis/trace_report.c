#include "analysis/trace_report.h"

#include <string.h>

#include "analysis/frames.h"

// ---- Choosing tracks

static bool choose_kind(const char *name, size_t length, bool chosen[TRACK_KINDS],
                        jd_error *error) {
    jd_buffer known = {0};
    bool found = false;
    for (int kind = 0; kind < TRACK_KINDS; kind++) {
        const track_kind_info *info = &track_kinds[kind];
        if (!info->is_public || info->form != FORM_ZONES) continue;
        jd_put_format(&known, "%s%s", known.count ? ", " : "", info->name);
        if (strlen(info->name) == length && memcmp(info->name, name, length) == 0)
            found = chosen[kind] = true;
    }
    if (!found)
        jd_fail(error, "'%.*s' is no kind of track with zones; there are %s", (int)length, name,
                known.items);
    ARRAY_FREE(known);
    return found;
}

bool is_under_threads(const catalog *all, uint32_t id, const text_list *names) {
    if (!names->count) return true;
    for (; id; id = catalog_get_track(all, id)->parent) {
        const catalog_track *track = catalog_get_track(all, id);
        if (jd_thread_matches(names, catalog_string(all, track->name),
                              catalog_string(all, track->group), track->tid))
            return true;
    }
    return false;
}

static bool is_system_used(const catalog *all, const char *name) {
    for (uint32_t id = 1; id < catalog_end(all, TABLE_SITES); id++)
        if (strcmp(catalog_string(all, catalog_get_site(all, id)->system), name) == 0) return true;
    return false;
}

bool check_systems(const trace *file, const text_list *systems, jd_error *error) {
    for (size_t i = 0; i < systems->count; i++)
        if (!is_system_used(trace_catalog(file), systems->items[i]))
            return jd_fail(error,
                           "%s has no zones or registers of the system '%s'; 'judder report --by "
                           "system' lists its systems",
                           trace_path(file), systems->items[i]);
    return true;
}

bool select_tracks(const trace *file, const text_list *kinds, const text_list *threads,
                   track_list *out, jd_error *error) {
    bool chosen[TRACK_KINDS] = {[TRACK_THREAD] = !kinds->count};
    for (size_t i = 0; i < kinds->count; i++)
        for (const char *name = kinds->items[i];; name += strcspn(name, ",") + 1) {
            if (!choose_kind(name, strcspn(name, ","), chosen, error)) return false;
            if (!strchr(name, ',')) break;
        }

    const catalog *all = trace_catalog(file);
    uint32_t end = catalog_end(all, TABLE_TRACKS);
    for (size_t i = 0; i < threads->count; i++) {
        text_list one = {{threads->items[i]}, 1};
        uint32_t id = 1;
        while (id < end && !is_under_threads(all, id, &one)) id++;
        if (id == end)
            return jd_fail(
                error,
                "%s has no thread with the name, group or id '%s'; 'judder info' lists its threads",
                trace_path(file), threads->items[i]);
    }
    for (uint32_t id = 1; id < end; id++) {
        const catalog_track *track = catalog_get_track(all, id);
        if (track->exists && chosen[track->kind] && is_under_threads(all, id, threads))
            ARRAY_PUSH(*out, id);
    }
    return true;
}

// ---- The report

static zone_label label_of(void *context, uint32_t site) {
    const catalog *all = trace_catalog(context);
    return (zone_label){catalog_site_name(all, site),
                        catalog_string(all, catalog_get_site(all, site)->system)};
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
        if (!holds || track->kind != TRACK_THREAD) continue;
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
    path_tree calls = {0}, lap = {0};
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
    bool is_of_thread = track_kinds[track->kind].is_estimated || track->kind == TRACK_LOCKS;
    return is_of_thread && track->parent ? track->parent : owner;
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
    report_job job = {asking, range, {0, 0}, options, overhead_of(asking->file, tracks), out};
    trace_zone worst;
    if (frame_set && find_worst_frame(asking, frame_set, range, &worst)) {
        job.worst_lap = (time_range){GREATER(worst.start, range.from), LESSER(worst.end, range.to)};
        out->lap_name = "frame";
        out->worst_lap_number = worst.number;
        out->worst_lap_ns = (uint64_t)(worst.end - worst.start);
    }
    const catalog *all = trace_catalog(asking->file);
    for (size_t i = 0; i < tracks->count; i++)
        out->is_estimated |=
            track_kinds[catalog_get_track(all, tracks->items[i])->kind].is_estimated;
    bool added =
        options->per_thread ? add_section_per_track(&job, tracks) : add_section(&job, tracks, NULL);
    return added ||
           jd_fail(error,
                   "%s has too many call paths for the memory there is; report on a shorter range",
                   trace_path(asking->file));
}
