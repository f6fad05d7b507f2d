// The threads and processes that the observer follows.
#ifndef JUDDER_RECORD_OBSERVER_LINUX_THREADS_H
#define JUDDER_RECORD_OBSERVER_LINUX_THREADS_H

#include "record/observer/linux/blocked.h"
#include "record/observer/linux/work.h"

typedef struct {
    uint32_t pid;
    size_t threads;
    char name[KERNEL_NAME_SIZE];
    address_space code;
    int64_t code_listed_at; // by /proc
} observed_process;

// What a look at a sleeping thread has found.
typedef struct {
    int64_t time; // 0 if there has been none
    wait_reason reason;
    call_stack stack;
    thread_id ended_by;     // where the look itself tells
    int64_t holder_read_at; // of a lock
    bool is_marked;         // as awaited, for the hooks
} wait_look;

// For the time between being woken and running, which the kernel gives only as part of a sum.
typedef struct {
    bool is_known;
    scheduler_totals totals; // at `read_at`, and `turns` up to now
    int64_t read_at;
    int64_t off;        // all time off the processor that has ended since
    int64_t sleep;      // the longest sleep in that, if it is long and its observation still open
    size_t observation; // the index of the state that ends it
} queue_account;

// What a thread has run since its timer last went off.
typedef struct {
    ARRAY(time_range) stretches; // that no sample has yet
    int64_t total, sampled;
    int64_t user_before; // the thread's time outside the kernel when this began
} untimed_running;

typedef struct {
    observed_process *process;
    thread_id id;
    size_t place; // in the table
    char name[KERNEL_NAME_SIZE];
    bool has_state;
    thread_state state;
    int64_t since;
    uint32_t processor;
    known_callers callers;
    thread_work work;

    // These are for waits.h.
    wait_look look;
    blocking_call last_call; // that a look has found
    char *rival;             // the program that has its processor, while it is preempted; or NULL
    int64_t omitted;         // in short waits that no row stands for yet
    bool is_listed;          // among those to look at
    queue_account queue;

    // And these for polling.h.
    scheduler_totals polled;
    uint64_t poll;
    untimed_running untimed;

    uint64_t fatal_address; // if it has had a fatal signal, where; otherwise 0
    uint32_t signs_of_life; // since then
} observed_thread;

// Set `seen` and zero the rest.
typedef struct {
    observation_array *seen;
    module_list modules;
    ARRAY(observed_thread *) threads;
    jd_map places; // from a tid to 1 + an index
    ARRAY(observed_process *) processes;
} thread_table;

observed_process *find_process(const thread_table *table, uint32_t pid);
// It starts with its parent's name and code, if it has one. It goes with its last thread.
observed_process *add_process(thread_table *table, uint32_t pid, const observed_process *parent);
observed_thread *find_thread(const thread_table *table, uint32_t tid);
observed_thread *add_thread(thread_table *table, observed_process *process, uint32_t tid);
// Its waits must have been closed.
void remove_thread(thread_table *table, observed_thread *thread, int64_t time);
void tell_names(thread_table *table, const observed_thread *thread, int64_t time);
// With `may_list`, an address in no known code has /proc asked for what is new.
call_stack read_stack(thread_table *table, observed_thread *thread, const raw_stack *raw,
                      bool may_list);
void list_code(thread_table *table, observed_process *process);
// All threads must have been removed.
void thread_table_free(thread_table *table);

#endif
