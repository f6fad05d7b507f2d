// The tile query as the server runs it, at every zoom, one request at a time.
#include <fcntl.h>
#include <math.h>
#include <unistd.h>

#include "analysis/tracks.h"
#include "answers/tiles.h"
#include "base/clock.h"
#include "harness.h"
#include "server/workers.h"

// The workload's zones nest six deep, so 7 threads make 40 rows. Where there is only one, it stands
// in for them all with 7 different windows of the same width.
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

typedef struct {
    tile_request requests[TRACKS];
    size_t count;
} screen;

// Widths are spread evenly over the orders of magnitude, and one in ten is the whole trace.
static screen random_screen(trace *file, uint64_t *luck) {
    jd_error error;
    track_list threads = {0};
    if (!select_tracks(file, &(text_list){0}, &(text_list){0}, &threads, &error) || !threads.count)
        give_up("%s has no threads", trace_path(file));
    double duration = (double)trace_get_facts(file).duration;
    double span = NARROWEST_NS * pow(duration / NARROWEST_NS, fmin(random_share(luck) / 0.9, 1));
    size_t first = (size_t)(random_share(luck) * (double)threads.count);

    screen view = {.count = threads.count < TRACKS ? TRACKS : 1};
    for (tile_request *request = view.requests; request < view.requests + view.count; request++) {
        *request = (tile_request){.track_count = TRACKS / view.count, .width = WIDTH};
        for (size_t i = 0; i < request->track_count; i++)
            request->tracks[i] = threads.items[(first + i) % threads.count];
        // Most threads of a thousand are idle at any one time, so look where one of these is busy.
        const extent *holds = trace_extent(file, request->tracks[0]);
        double middle =
            (double)holds->first + random_share(luck) * (double)(holds->last - holds->first);
        request->window.from = (int64_t)fmax(fmin(middle - span / 2, duration - span), 0);
        request->window.to = request->window.from + (int64_t)span;
    }
    ARRAY_FREE(threads);
    return view;
}

typedef struct {
    trace *file;
    const tile_request *request;
} tile_job;

static void run_tile_job(void *context, const cancellation *asker) {
    const tile_job *work = context;
    jd_error error;
    jd_buffer reply = {0};
    query asking = query_start(work->file, asker);
    if (!make_tile(&asking, work->request, &reply, &error)) give_up("%s", error.message);
    query_end(&asking);
    ARRAY_FREE(reply);
}

static bool is_abandoned(void *context) {
    (void)context;
    return false;
}

static double time_screen(worker_pool *pool, trace *file, const screen *view) {
    int64_t start = jd_monotonic_ns();
    for (size_t i = 0; i < view->count; i++)
        workers_run(pool, (job){run_tile_job, is_abandoned, &(tile_job){file, &view->requests[i]}});
    return (double)(jd_monotonic_ns() - start) / 1e6;
}

void bench_tiles(void) {
    jd_error error;
    worker_pool *pool = workers_start(&error);
    if (!pool) give_up("%s", error.message);
    for (large_trace which = 0; which < LARGE_TRACES; which++) {
        const char *name = large_trace_name(which), *path = large_trace_path(which);
        double most_warm = scaled(16), most_cold = scaled(100);
        samples cold = {0}, warm = {0};
        uint64_t luck = 1;
        for (int i = 0; i < QUERIES; i++) {
            trace *file = open_cold(path);
            screen view = random_screen(file, &luck);
            ARRAY_PUSH(cold, time_screen(pool, file, &view));
            ARRAY_PUSH(warm, time_screen(pool, file, &view));
            trace_close(file);
        }
        figure(quantile(&warm, 0.99), "ms", most_warm, "%s: p99 warm", name);
        figure(quantile(&cold, 0.99), "ms", most_cold, "%s: p99 cold", name);
        ARRAY_FREE(warm);
        ARRAY_FREE(cold);
    }
    workers_stop(pool);
}
