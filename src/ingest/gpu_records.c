#include "ingest/gpu_records.h"

// A time this far before the recording is of some other clock.
#define FURTHEST_BEHIND (60 * SECONDS)
// So is one that lies this far past its report, or before its submission, beyond its error bound.
#define FURTHEST_MISS (100 * MILLISECONDS)
// A smaller miss is not worth a word.
#define LEAST_MISS MILLISECONDS

enum { FIELD_QUEUE, FIELD_TIME, FIELD_END, FIELD_SUBMISSION };

static bool is_of_host(const record *event) {
    return event->payload[FIELD_QUEUE] >> 32 == UINT32_MAX;
}

static uint32_t gpu_of(const record *event) {
    return (uint32_t)(event->payload[FIELD_QUEUE] >> 32) - 1;
}

static uint64_t key_of(const record *event) {
    return jd_pair(gpu_of(event), string_in(event, FIELD_QUEUE));
}

// 0 if the queue has no track yet.
static uint32_t known_queue(const record *event) {
    uint64_t known = jd_map_get(&event->from->gpu_queues, key_of(event));
    return known ? (uint32_t)(known - 1) : 0;
}

static uint32_t queue_of(const record *event) {
    ingest *from = event->from;
    uint32_t gpu = gpu_of(event), name = string_in(event, FIELD_QUEUE);
    uint64_t known = jd_map_get(&from->gpu_queues, jd_pair(gpu, name));
    if (!known) {
        catalog_track queue = {.kind = TRACK_GPU,
                               .group = catalog_add_format(from->catalog, "GPU %u", gpu)};
        queue.name = name ? name : catalog_add_string(from->catalog, "Queue");
        known = 1 + (uint64_t)ingest_add_track(from, queue);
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
    return queue ? ingest_named_track(event->from, track) : 0;
}

static void blame_queue(const record *event, diagnostic_kind kind, uint64_t count,
                        const char *problem) {
    catalog *all = event->from->catalog;
    uint32_t name = string_in(event, FIELD_QUEUE);
    catalog_diagnose(all, kind, count, "on the GPU queue \"%.200s\", %s",
                     is_of_host(event) ? "JUDDER_GPU_HOST" : catalog_string(all, name), problem);
}

static bool is_on_queue(const record *event) {
    if (is_of_host(event))
        blame_queue(event, DIAGNOSTIC_GPU_NOT_A_QUEUE, 1,
                    "results were left out; it stands for a thread, and only signals and waits");
    return !is_of_host(event);
}

// ---- Gaps

static queue_doubt *doubt_of(const record *event) {
    return find_queue_doubt(&event->from->gpu_doubts, key_of(event));
}

// A queue that has no result at all gets no track, and so takes no part in verdicts.
static void show_gap(const record *event) {
    queue_doubt *doubt = doubt_of(event);
    if (doubt->is_in_gap && !doubt->gaps && known_queue(event))
        give_gap_track(doubt, event->from->writer, track_under_queue(event, TRACK_GAPS));
}

// The frames in which it may have run must not be judged as if the queue had been idle.
static void miss_result(const record *event) {
    if (is_of_host(event)) return;
    note_loss(doubt_of(event), event->from->writer, event->time);
    show_gap(event);
}

static void keep_result(const record *event, late_zone result) {
    queue_doubt *doubt = doubt_of(event);
    bool is_batch = event->type == RECORD_GPU_WORK;
    doubt->has_batches |= is_batch;
    if (is_batch || !doubt->has_batches) {
        int64_t submitted = is_batch ? time_in(event, FIELD_SUBMISSION) : result.start;
        note_result(doubt, event->from->writer, submitted, (time_range){result.start, result.end});
    }
    show_gap(event);
    late_zones_add(&event->from->gpu_zones, result);
}

// ---- Checking times

// By how much a result lies past its own report, or a batch before its submission.
static int64_t miss_of(const record *event, int last) {
    // The times of a stream or a ring are exact only at the few readings that it has of both
    // clocks.
    enum { SLEW = 2000 };
    int64_t slack = event->from->time->is_given ? event->time / SLEW : 0;
    int64_t ahead = time_in(event, last) - event->time - slack;
    if (event->type != RECORD_GPU_WORK) return ahead;
    int64_t begin = (int64_t)event->payload[FIELD_TIME];
    int64_t submission = (int64_t)event->payload[FIELD_SUBMISSION];
    if (submission <= begin) return ahead;
    return GREATER(ahead, LESSER(submission - begin, TIME_LIMIT));
}

static bool leave_out(const record *event, const char *problem) {
    blame_queue(event, DIAGNOSTIC_GPU_BAD_TIME, 1, problem);
    miss_result(event);
    return false;
}

static bool is_plausible(const record *event, int first, int last) {
    static const char of_other_clock[] =
        "results were left out, since their times are not those of judder_now_ns(); "
        "judder_gpu_clock_convert() converts timestamps";
    int64_t from = (int64_t)event->payload[first], to = (int64_t)event->payload[last];
    if (from > to) return leave_out(event, "results that end before they begin were left out");
    if (from <= 0 || to <= event->from->time->origin - FURTHEST_BEHIND)
        return leave_out(event, of_other_clock);

    int64_t miss = miss_of(event, last);
    int64_t excess = miss;
    if (miss > LEAST_MISS && !is_of_host(event))
        excess -= LESSER(doubt_of(event)->told_error, FURTHEST_BEHIND);
    if (excess > FURTHEST_MISS)
        return leave_out(event, "results were left out that end in the future, or begin before "
                                "their submission; judder_gpu_clock_convert() checks timestamps");
    if (excess > LEAST_MISS) {
        blame_queue(event, DIAGNOSTIC_GPU_BAD_CLOCK, 1,
                    "results end in the future, or begin before their submission, so all its "
                    "times may be off by as much; judder_gpu_clock_convert() checks timestamps");
        if (!is_of_host(event))
            prove_error(doubt_of(event), event->from->writer,
                        track_under_queue(event, TRACK_GPU_CLOCK),
                        (trace_sample){time_in(event, first), .integer = miss});
    }
    writer_last_until(event->from->writer, time_in(event, last));
    return true;
}

// ---- Records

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
    keep_result(event, zone);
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
    work.value = (int64_t)(event->payload[FIELD_TIME] - event->payload[FIELD_SUBMISSION]);
    keep_result(event, work);
}

uint32_t gpu_actor_of(const record *event) {
    if (!is_plausible(event, FIELD_TIME, FIELD_TIME)) return 0;
    return is_of_host(event) ? thread_of(event->stream)->own.track : queue_of(event);
}

void take_gpu_clock(const record *event) {
    trace_sample bound = {time_in(event, FIELD_TIME),
                          .integer = (int64_t)LESSER(event->payload[2], (uint64_t)TIME_LIMIT)};
    if (!is_of_host(event) && bound.time - bound.integer - event->time <= FURTHEST_MISS)
        tell_error(doubt_of(event), event->from->writer, track_under_queue(event, TRACK_GPU_CLOCK),
                   bound);
}

// A queue that has had no result gets no track for this.
void take_gpu_settled(const record *event) {
    int64_t time = LESSER(time_in(event, FIELD_TIME), event->time);
    uint32_t queue = is_of_host(event) ? 0 : known_queue(event);
    late_zones_promise(&event->from->gpu_zones, queue, time);
}

void take_gpu_loss(const record *event) {
    static const struct {
        diagnostic_kind kind;
        const char *problem;
        bool loses_zones;
    } causes[] = {
        [GPU_LOSS_UNTIMED] = {DIAGNOSTIC_GPU_UNTIMED,
                              "zones or batches were not timed; collect more often, or allow "
                              "more queries",
                              true},
        [GPU_LOSS_UNCALIBRATED] = {DIAGNOSTIC_GPU_UNCALIBRATED,
                                   "timestamps were converted before "
                                   "judder_gpu_clock_calibrate() was called",
                                   false},
        [GPU_LOSS_BAD_TIMESTAMPS] = {DIAGNOSTIC_GPU_UNTIMED,
                                     "zones or batches were not timed, since the driver gave 0 or "
                                     "impossible timestamps for them; try another version of it",
                                     true},
        [GPU_LOSS_OTHER_EPOCH] = {DIAGNOSTIC_GPU_BAD_CLOCK,
                                  "the driver's calibrations put work before its submission or "
                                  "after its collection, so its times are inferred from those; "
                                  "see the clock error",
                                  false},
        [GPU_LOSS_RESTART] = {DIAGNOSTIC_GPU_BAD_CLOCK,
                              "the counter stopped, restarted or jumped, so times near that are "
                              "inferred from submissions and collections; see the clock error",
                              false},
        [GPU_LOSS_WRONG_PERIOD] = {DIAGNOSTIC_GPU_BAD_CLOCK,
                                   "a tick is not as long as the driver states, so its length "
                                   "was measured; see the clock error",
                                   false},
    };
    uint32_t count = (uint32_t)event->payload[2];
    size_t cause = event->payload[1] < COUNT_OF(causes) ? event->payload[1] : GPU_LOSS_UNTIMED;
    if (causes[cause].loses_zones) {
        writer_lose_zones(event->from->writer, count);
        miss_result(event);
    }
    blame_queue(event, causes[cause].kind, count, causes[cause].problem);
}
