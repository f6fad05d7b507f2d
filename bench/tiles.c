// The tile query as the server runs it, at every zoom, on one thread.
#include <fcntl.h>
#include <math.h>
#include <unistd.h>

#include "analysis/trace_report.h"
#include "base/clock.h"
#include "harness.h"
#include "server/replies.h"

// The workload's zones nest six deep. A trace with fewer threads has them asked for several times.
enum { TRACKS = 7, WIDTH = 2000, QUERIES = 300, NARROWEST_NS = 2000 };

static trace *open_cold(const char *path) {
    int bytes = open(path, O_RDONLY | O_CLOEXEC);
    if (bytes < 0 || posix_fadvise(bytes, 0, 0, POSIX_FADV_DONTNEED) != 0)
        give_up("cannot drop %s from the cache", path);
    close(bytes);
    jd_error error;
    trace *file = trace_open(path, (trace_options){0}, &error);
    if (!file) give_up("%s", error.message);
    return file;
}

// Widths are spread evenly over the orders of magnitude, and one in ten is the whole trace.
static tile_request random_request(trace *file, uint64_t *luck) {
    jd_error error;
    track_list threads = {0};
    if (!select_tracks(file, &(text_list){0}, &(text_list){0}, &threads, &error) || !threads.count)
        give_up("%s has no threads", trace_path(file));
    tile_request request = {.track_count = TRACKS, .width = WIDTH};
    size_t first = (size_t)(random_share(luck) * (double)threads.count);
    for (size_t i = 0; i < TRACKS; i++)
        request.tracks[i] = threads.items[(first + i) % threads.count];
    ARRAY_FREE(threads);

    double duration = (double)trace_get_facts(file).duration;
    double span = NARROWEST_NS * pow(duration / NARROWEST_NS, fmin(random_share(luck) / 0.9, 1));
    request.window.from = (int64_t)(random_share(luck) * fmax(duration - span, 0));
    request.window.to = request.window.from + (int64_t)span;
    return request;
}

static double time_request(trace *file, const tile_request *request) {
    jd_error error;
    jd_buffer reply = {0};
    int64_t start = jd_monotonic_ns();
    query asking = query_start(file, NULL);
    if (!reply_tile(&asking, request, &reply, &error)) give_up("%s", error.message);
    query_end(&asking);
    ARRAY_FREE(reply);
    return (double)(jd_monotonic_ns() - start) / 1e6;
}

void bench_tiles(void) {
    for (large_trace which = 0; which < LARGE_TRACES; which++) {
        const char *name = large_trace_name(which), *path = large_trace_path(which);
        double most_warm = scaled(16), most_cold = scaled(100);
        samples cold = {0}, warm = {0};
        uint64_t luck = 1;
        for (int i = 0; i < QUERIES; i++) {
            trace *file = open_cold(path);
            tile_request request = random_request(file, &luck);
            ARRAY_PUSH(cold, time_request(file, &request));
            ARRAY_PUSH(warm, time_request(file, &request));
            trace_close(file);
        }
        figure(quantile(&warm, 0.99), "ms", most_warm, "%s: p99 warm", name);
        figure(quantile(&cold, 0.99), "ms", most_cold, "%s: p99 cold", name);
        ARRAY_FREE(warm);
        ARRAY_FREE(cold);
    }
}
