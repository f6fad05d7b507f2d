// The far end of symbolizer.h, and the packets that pass between the two.
#ifndef JUDDER_RECORD_SYMBOLS_LINUX_SYMBOLIZER_WORKER_H
#define JUDDER_RECORD_SYMBOLS_LINUX_SYMBOLIZER_WORKER_H

#include <limits.h>

#include "record/symbols/linux/code_file.h"

// The file's descriptor comes with it. The packet ends after the second path's zero byte.
typedef struct {
    uint64_t address;
    uint32_t file_id, pid;
    uint32_t detail;
    char paths[2 * PATH_MAX]; // of the file, and of the shared one
} question_packet;

// The answer is REPLY_ANSWER, and then for each function its name and signature, and the line and
// file of both its places. Numbers are varints, and a text comes behind its size.
enum { REPLY_ANSWER, REPLY_WORKER_DIED };
enum { REPLY_BYTES = 128 << 10, REPLY_TEXT_BYTES = 4096 };

// Becomes the supervisor, in a process that was just forked. It exits once `link` is closed.
_Noreturn void supervise_workers(int link, int64_t patience_ns);

#endif
