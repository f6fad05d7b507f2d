#include "server/workers.h"

#include <stdatomic.h>
#include <string.h>

#include "os/processes.h"
#include "os/threads.h"

// More than one even on a single processor, so that a slow query does not hold up the others.
enum { FEWEST_WORKERS = 4, MOST_WORKERS = 16 };
// Most jobs are over sooner, and are never asked whether they are abandoned.
#define ASK_EVERY (20 * MILLISECONDS)

// It lives on the stack of the thread that waits.
typedef struct queued_job {
    job work;
    struct queued_job *next;
    atomic_bool abandoned;
    bool done;
} queued_job;

struct worker_pool {
    os_thread threads[MOST_WORKERS];
    size_t count;
    os_mutex lock; // over the rest, and each job's `next` and `done`
    os_condition job_queued, job_done;
    queued_job *first;
    bool stopping;
};

static bool is_cancelled(void *context) { return ((queued_job *)context)->abandoned; }

static void *work_until_stopped(void *context) {
    worker_pool *pool = context;
    mutex_lock(&pool->lock);
    while (!pool->stopping) {
        queued_job *taken = pool->first;
        if (!taken) {
            condition_wait(&pool->job_queued, &pool->lock);
            continue;
        }
        pool->first = taken->next;
        mutex_unlock(&pool->lock);
        taken->work.run(taken->work.context, &(cancellation){is_cancelled, taken});
        mutex_lock(&pool->lock);
        taken->done = true;
        condition_wake_all(&pool->job_done);
    }
    mutex_unlock(&pool->lock);
    return NULL;
}

worker_pool *workers_start(jd_error *error) {
    // Replies take megabytes for a moment, and faulting those in again is half the cost of a tile.
    keep_freed_memory();
    worker_pool *pool = jd_alloc(1, sizeof *pool);
    condition_init(&pool->job_done);
    condition_init(&pool->job_queued);
    mutex_init(&pool->lock);

    size_t processors = processor_count();
    size_t wanted = LESSER(GREATER(processors, FEWEST_WORKERS), MOST_WORKERS);
    for (; pool->count < wanted; pool->count++) {
        int cause = thread_start(&pool->threads[pool->count], work_until_stopped, pool);
        if (!cause) continue;
        jd_fail(error, "cannot start the server's threads: %s", strerror(cause));
        workers_stop(pool);
        return NULL;
    }
    return pool;
}

bool workers_run(worker_pool *pool, job work) {
    queued_job own = {.work = work};
    mutex_lock(&pool->lock);
    queued_job **end = &pool->first;
    while (*end) end = &(*end)->next;
    *end = &own;
    condition_wake_one(&pool->job_queued);

    for (int64_t deadline = jd_monotonic_ns() + ASK_EVERY; !own.done;) {
        if (condition_wait_until(&pool->job_done, &pool->lock, deadline)) continue;
        mutex_unlock(&pool->lock);
        if (work.is_abandoned(work.context)) own.abandoned = true;
        deadline = jd_monotonic_ns() + ASK_EVERY;
        mutex_lock(&pool->lock);
    }
    mutex_unlock(&pool->lock);
    return !own.abandoned; // NOLINT: the worker that did the job took it off the queue
}

void workers_stop(worker_pool *pool) {
    mutex_lock(&pool->lock);
    pool->stopping = true;
    condition_wake_all(&pool->job_queued);
    mutex_unlock(&pool->lock);
    for (size_t i = 0; i < pool->count; i++) thread_join(pool->threads[i]);
    condition_destroy(&pool->job_queued);
    condition_destroy(&pool->job_done);
    mutex_destroy(&pool->lock);
    free(pool);
}
