// The far end of symbolizer.h, and the packets that pass between the two.
#ifndef JUDDER_RECORD_PERF_LINUX_SYMBOLIZER_WORKER_H
#define JUDDER_RECORD_PERF_LINUX_SYMBOLIZER_WORKER_H

#include <limits.h>

#include "record/perf/linux/code_file.h"

// The file's descriptor comes with it. The packet ends after the path's zero byte.
typedef struct {
    uint64_t offset;
    uint32_t file_id, pid;
    uint32_t detail;
    char path[PATH_MAX];
} question_packet;

// The answer is varints: REPLY_ANSWER, is_in_program, and the frame's rule, size and saved_fp. Then
// for each function its line, and its name, signature and file, each behind its size.
enum { REPLY_ANSWER, REPLY_WORKER_DIED };
enum { REPLY_BYTES = 128 << 10, REPLY_TEXT_BYTES = 4096 };

// Becomes the supervisor, in a process that was just forked. It exits once `link` is closed.
_Noreturn void supervise_workers(int link, int64_t patience_ns);

#endif
