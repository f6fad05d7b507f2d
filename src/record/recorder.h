// Records into one trace: a program and everything that it starts, a process that is running
// already, or the programs that connect over TCP.
#ifndef JUDDER_RECORD_RECORDER_H
#define JUDDER_RECORD_RECORDER_H

#include "base/error.h"
#include "record/clocks/sampler.h"
#include "record/sampling/sampler.h"
#include "store/writer.h"

typedef struct {
    int64_t duration;
    writer_status file;
    size_t processes; // that have been recorded so far
    size_t lingering; // of them, those that still run after the program has exited
} record_progress;

typedef struct {
    const char *path;
    bool is_forced; // a file that is no trace may be replaced

    // One of these three.
    char *const *arguments; // the program's, ending with NULL
    uint32_t pid;
    const char *listen; // [HOST:]PORT

    const char *token;     // that connecting programs need, or NULL
    bool once;             // listening ends when the last program leaves
    int64_t duration;      // after which to stop, or 0; not for a program that is started
    bool no_hooks;         // the program does not get the hook library
    bool marks_all;        // one that links the client gets its frames and zones too
    bool records_memory;   // of the allocator; it needs `marks_all`
    bool no_usage;         // the counters of record/usage.h are left out
    const char *frames_at; // the function whose calls are frames, or NULL
    clock_options clocks;
    sampler_options sampling;
    int64_t flush_interval; // 0 for the default
    // If there is one, it is called once the file is reserved, and may call the recording off.
    bool (*on_open)(const char *path, jd_error *error);
    // If there is one, it is called before the first event, and may write to the trace.
    void (*on_start)(trace_writer *writer);
    // Called a few times a second, and last of all once the file could not be written.
    void (*on_progress)(const record_progress *progress);
    // Called at the end, when the catalog says how each process ended.
    void (*on_endings)(const catalog *all);
    // For listening: told the address once it is bound, and of each connection that goes wrong.
    void (*on_listening)(const char *address);
    void (*on_warning)(const char *message);
} record_options;

typedef struct {
    record_progress last;
    int status;                // the started program's, as a shell gives it; otherwise 0
    int interruption;          // the last signal that asked the recorder to stop, or 0
    bool left_running;         // the program outlasted an interruption
    bool is_written;           // if not, there was nothing to record and the path is as it was
    bool keeps_earlier;        // and it names an earlier file
    jd_error warning;          // of systems that were switched and never used; or empty
    const char *without_hooks; // why the program went without the hook library, or NULL
    jd_error out_of_reach;     // what the library could not do for such a program; or empty
    uint32_t frame_function;   // as hooks_frame_function() gives it
    sampler_result sampled;
} record_result;

// Returns false if recording could not start. The file is then as it was.
bool record_program(const record_options *options, record_result *result, jd_error *error);

#endif
