// A pool of threads that start jobs in the order they were submitted.
#ifndef GAME_JOBS_H
#define GAME_JOBS_H

#include <judder/judder.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct job_pool job_pool;

// The submitter owns a job, and keeps it in place until it is done. The pool sets its fields.
typedef struct job {
    void (*run)(void *data);
    void *data;
    judder_flow flow;
    bool done;
    struct job *next;
} job;

// The threads are called "`name` 1", "`name` 2" and so on. Both strings outlive the pool.
job_pool *job_pool_create(const char *name, const char *group, size_t thread_count);
// Finishes the jobs that are still queued.
void job_pool_destroy(job_pool *pool);

void job_submit(job_pool *pool, job *task, void (*run)(void *data), void *data);
void job_wait(job_pool *pool, const job *task);

#endif
