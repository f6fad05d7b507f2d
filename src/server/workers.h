// The threads that run queries. Those of civetweb only wait for them: their stacks are 100 kB, too
// small for the store, and their number follows the connections and not the processors.
#ifndef JUDDER_SERVER_WORKERS_H
#define JUDDER_SERVER_WORKERS_H

#include "store/query.h"

typedef struct worker_pool worker_pool;

typedef struct {
    // Called on a worker. `asker` is for its query.
    void (*run)(void *context, const cancellation *asker);
    // Asked now and then, on the thread that waits.
    bool (*is_abandoned)(void *context);
    void *context;
} job;

worker_pool *workers_start(jd_error *error);
// Returns once the job has had its turn. Returns false if it was abandoned, and may be incomplete.
bool workers_run(worker_pool *pool, job work);
// No job may be left.
void workers_stop(worker_pool *pool);

#endif
