#include "server/workers.h"

#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "base/waiting.h"

// More than one even on a single processor, so that a slow query does not hold up the others.
enum { FEWEST_WORKERS = 4, MOST_WORKERS = 16 };
// Most jobs are over sooner, and are never asked whether they are abandoned.
#define ASK_EVERY (20 * MILLISECONDS)

// It lives on the stack of the thread that waits.
typedef struct ticket {
    job work;
    struct ticket *next;
    atomic_bool abandoned;
    bool done;
} ticket;

struct worker_pool {
    pthread_t threads[MOST_WORKERS];
    size_t count;
    pthread_mutex_t lock; // over the rest, and each ticket's `next` and `done`
    pthread_cond_t job_queued, job_done;
    ticket *first;
    bool stopping;
};

static bool is_cancelled(void *context) { return ((ticket *)context)->abandoned; }

static void *work_until_stopped(void *context) {
    worker_pool *pool = context;
    pthread_mutex_lock(&pool->lock);
    while (!pool->stopping) {
        ticket *taken = pool->first;
        if (!taken) {
            pthread_cond_wait(&pool->job_queued, &pool->lock);
            continue;
        }
        pool->first = taken->next;
        pthread_mutex_unlock(&pool->lock);
        taken->work.run(taken->work.context, &(cancellation){is_cancelled, taken});
        pthread_mutex_lock(&pool->lock);
        taken->done = true;
        pthread_cond_broadcast(&pool->job_done);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

// Replies take megabytes for a moment. By default glibc gives that back at once, and faulting it in
// again is half the cost of the next tile.
static void keep_freed_memory(void) {
#ifdef M_TRIM_THRESHOLD
    mallopt(M_MMAP_THRESHOLD, 16 << 20);
    mallopt(M_TRIM_THRESHOLD, 32 << 20);
#endif
}

worker_pool *workers_start(jd_error *error) {
    keep_freed_memory();
    worker_pool *pool = jd_alloc(1, sizeof *pool);
    init_timed_condition(&pool->job_done);
    pthread_cond_init(&pool->job_queued, NULL);
    pthread_mutex_init(&pool->lock, NULL);

    long processors = sysconf(_SC_NPROCESSORS_ONLN);
    size_t wanted = (size_t)LESSER(GREATER(processors, FEWEST_WORKERS), MOST_WORKERS);
    for (; pool->count < wanted; pool->count++) {
        int cause = pthread_create(&pool->threads[pool->count], NULL, work_until_stopped, pool);
        if (!cause) continue;
        jd_fail(error, "cannot start the server's threads: %s", strerror(cause));
        workers_stop(pool);
        return NULL;
    }
    return pool;
}

bool workers_run(worker_pool *pool, job work) {
    ticket own = {.work = work};
    pthread_mutex_lock(&pool->lock);
    ticket **end = &pool->first;
    while (*end) end = &(*end)->next;
    *end = &own;
    pthread_cond_signal(&pool->job_queued);

    for (int64_t deadline = jd_monotonic_ns() + ASK_EVERY; !own.done;) {
        if (wait_until(&pool->job_done, &pool->lock, deadline)) continue;
        pthread_mutex_unlock(&pool->lock);
        if (work.is_abandoned(work.context)) own.abandoned = true;
        deadline = jd_monotonic_ns() + ASK_EVERY;
        pthread_mutex_lock(&pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return !own.abandoned; // NOLINT: the worker that did the job took its ticket off the queue
}

void workers_stop(worker_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    pthread_cond_broadcast(&pool->job_queued);
    pthread_mutex_unlock(&pool->lock);
    for (size_t i = 0; i < pool->count; i++) pthread_join(pool->threads[i], NULL);
    pthread_cond_destroy(&pool->job_queued);
    pthread_cond_destroy(&pool->job_done);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}
