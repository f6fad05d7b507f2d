#include "ingest/gpu_records.h"

// A time this far before the recording, or past the moment of its report, is of some other clock.
#define FURTHEST_BEHIND (60 * SECONDS)
#define FURTHEST_AHEAD (3600 * SECONDS)

enum { FIELD_QUEUE, FIELD_TIME, FIELD_END };

static bool is_of_host(const record *event) {
    return event->payload[FIELD_QUEUE] >> 32 == UINT32_MAX;
}

static uint32_t queue_of(const record *event) {
    source *from = event->from;
    uint32_t gpu = (uint32_t)(event->payload[FIELD_QUEUE] >> 32) - 1,
             name = string_in(event, FIELD_QUEUE);
    uint64_t known = jd_map_get(&from->gpu_queues, jd_pair(gpu, name));
    if (!known) {
        catalog_track queue = {.kind = TRACK_GPU,
                               .group = catalog_add_format(from->catalog, "GPU %u", gpu)};
        queue.name = name ? name : catalog_add_string(from->catalog, "Queue");
        known = 1 + (uint64_t)source_add_track(from, queue);
        jd_map_put(&from->gpu_queues, jd_pair(gpu, name), known);
    }
    return (uint32_t)(known - 1);
}

// It goes by its queue's name and group, so that reports can tell whose it is.
static uint32_t track_under_queue(const record *event, track_kind kind) {
    uint32_t queue = queue_of(event);
    catalog_track track = *catalog_get_track(event->from->catalog, queue);
    track.kind = kind;
    track.parent = queue;
    track.has_fences = 0;
    return queue ? source_named_track(event->from, track) : 0;
}

static void blame_queue(const record *event, const char *kind, uint64_t count,
                        const char *problem) {
    catalog *all = event->from->catalog;
    uint32_t name = string_in(event, FIELD_QUEUE);
    catalog_diagnose(all, kind, count, "on the GPU queue \"%.200s\", %s",
                     is_of_host(event) ? "JUDDER_GPU_HOST" : catalog_string(all, name), problem);
}

static bool is_on_queue(const record *event) {
    if (is_of_host(event))
        blame_queue(event, "gpu_not_a_queue", 1,
                    "results were left out; it stands for a thread, and only signals and waits");
    return !is_of_host(event);
}

static bool is_plausible(const record *event, int first, int last) {
    int64_t from = (int64_t)event->payload[first], to = (int64_t)event->payload[last];
    if (from > 0 && from <= to && time_in(event, last) - event->time <= FURTHEST_AHEAD &&
        timebase_from_monotonic(event->from->time, to + FURTHEST_BEHIND) > 0) {
        writer_last_until(event->from->writer, time_in(event, last));
        return true;
    }
    blame_queue(event, "gpu_bad_time", 1,
                from > to ? "results that end before they begin were left out"
                          : "results were left out, since their times are not those of "
                            "judder_now_ns(); judder_gpu_clock_ns() converts timestamps");
    return false;
}

// Returns false for a zone that is unsound, or was over when the recording began.
static bool read_zone(const record *event, late_zone *zone) {
    *zone = (late_zone){.start = time_in(event, FIELD_TIME),
                        .end = time_in(event, FIELD_END),
                        .arrival = event->time};
    return is_on_queue(event) && is_plausible(event, FIELD_TIME, FIELD_END) && zone->end > 0;
}

void take_gpu_zone(const record *event) {
    late_zone zone;
    if (!read_zone(event, &zone)) return;
    zone.track = queue_of(event);
    zone.site = site_in(event, 3);
    zone.value = event->from->time->origin - (int64_t)event->payload[FIELD_TIME];
    if (zone.value > 0) zone.key = catalog_add_string(event->from->catalog, EARLIER_ARGUMENT);
    late_zones_add(&event->from->gpu_zones, zone);
}

void take_gpu_work(const record *event) {
    catalog *all = event->from->catalog;
    late_zone work;
    if (!read_zone(event, &work)) return;
    work.track = track_under_queue(event, TRACK_GPU_WORK);
    work.site = catalog_add_site(all, (catalog_site){.name = catalog_add_string(all, "work"),
                                                     .system = catalog_add_string(all, "gpu")});
    // Relative to the start, it stays true when a trace is cut or moved in time.
    work.key = catalog_add_string(all, "queued_ns");
    work.value = (int64_t)(event->payload[FIELD_TIME] - event->payload[3]);
    late_zones_add(&event->from->gpu_zones, work);
}

void take_gpu_fence(const record *event) {
    if (!is_plausible(event, FIELD_TIME, FIELD_TIME)) return;
    trace_note note = {.depth = (uint32_t)event->payload[3], .value = event->payload[4]};
    note.time = note.end = time_in(event, FIELD_TIME);
    note.track = is_of_host(event) ? thread_of(event->stream)->own.track : queue_of(event);
    note.tag = event->type == RECORD_GPU_SIGNAL ? FENCE_SIGNAL : FENCE_WAIT;
    note.name = string_in(event, 2);
    if (!note.track) return;
    catalog_track actor = *catalog_get_track(event->from->catalog, note.track);
    if (!actor.has_fences++) catalog_set_track(event->from->catalog, note.track, actor);
    writer_note(event->from->writer, TRACK_FENCES, note);
}

void take_gpu_clock(const record *event) {
    trace_sample bound = {time_in(event, FIELD_TIME),
                          .integer = (int64_t)LESSER(event->payload[2], (uint64_t)TIME_LIMIT)};
    if (!is_of_host(event) && bound.time - event->time <= FURTHEST_AHEAD)
        writer_sample(event->from->writer, track_under_queue(event, TRACK_GPU_CLOCK), bound);
}

void take_gpu_loss(const record *event) {
    uint32_t count = (uint32_t)event->payload[2];
    if (event->payload[1] == GPU_LOSS_UNCALIBRATED) {
        blame_queue(event, "gpu_uncalibrated", count,
                    "timestamps were converted before judder_gpu_clock_calibrate() was called");
        return;
    }
    writer_lose_zones(event->from->writer, count);
    blame_queue(event, "gpu_untimed", count,
                "zones or batches were not timed; collect more often, or allow more queries");
}
