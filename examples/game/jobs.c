// Shows thread names, and flows from the zone that submits a job to the zone that runs it.
#include "jobs.h"

#include <pthread.h>
#include <stdatomic.h>

#include "common.h"

struct job_pool {
    const char *name, *group;
    pthread_t *threads;
    size_t thread_count;
    atomic_int named_threads;

    pthread_mutex_t lock; // guards what follows, and `done` and `next` of submitted jobs
    pthread_cond_t submitted, finished;
    job *first, *last;
    bool closing;
};

// Blocks until there is a job. Returns NULL once the pool is closing and has none left.
static job *take_job(job_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    while (!pool->first && !pool->closing) pthread_cond_wait(&pool->submitted, &pool->lock);
    job *task = pool->first;
    if (task) pool->first = task->next;
    pthread_mutex_unlock(&pool->lock);
    return task;
}

static void run_job(const job *task) {
    JUDDER_ZONE_IN("jobs", "job");
    judder_flow_end(task->flow); // the arrow lands in the zone that is open
    task->run(task->data);
}

static void *work(void *data) {
    job_pool *pool = data;
    char name[32];
    snprintf(name, sizeof name, "%s %d", pool->name, ++pool->named_threads);
    judder_thread_name(name, pool->group);

    for (job *task = take_job(pool); task; task = take_job(pool)) {
        run_job(task);
        pthread_mutex_lock(&pool->lock);
        task->done = true;
        pthread_cond_broadcast(&pool->finished);
        pthread_mutex_unlock(&pool->lock);
    }
    return NULL;
}

job_pool *job_pool_create(const char *name, const char *group, size_t thread_count) {
    job_pool *pool = allocate(1, sizeof *pool);
    *pool = (job_pool){.name = name, .group = group, .thread_count = thread_count};
    pool->threads = allocate(thread_count, sizeof(pthread_t));
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->submitted, NULL);
    pthread_cond_init(&pool->finished, NULL);
    for (size_t i = 0; i < thread_count; i++) {
        if (pthread_create(&pool->threads[i], NULL, work, pool) != 0) {
            fprintf(stderr, "game: cannot start a thread for the group %s\n", group);
            abort();
        }
    }
    return pool;
}

void job_pool_destroy(job_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->submitted);
    pthread_mutex_unlock(&pool->lock);

    for (size_t i = 0; i < pool->thread_count; i++) pthread_join(pool->threads[i], NULL);
    pthread_cond_destroy(&pool->finished);
    pthread_cond_destroy(&pool->submitted);
    pthread_mutex_destroy(&pool->lock);
    free(pool->threads);
    free(pool);
}

void job_submit(job_pool *pool, job *task, void (*run)(void *data), void *data) {
    // A flow is a plain value, so it travels with the job and needs no cleaning up.
    *task = (job){.run = run, .data = data, .flow = judder_flow_begin("job")};

    pthread_mutex_lock(&pool->lock);
    if (pool->first) pool->last->next = task;
    else pool->first = task;
    pool->last = task;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_signal(&pool->submitted);
}

void job_wait(job_pool *pool, const job *task) {
    pthread_mutex_lock(&pool->lock);
    while (!task->done) pthread_cond_wait(&pool->finished, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}
