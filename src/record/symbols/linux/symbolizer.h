// Asks other processes what is at an address of a file, so that no file can crash the recorder,
// hang it or use up its memory.
//
//     recorder --- socket --- supervisor
//                                 `- worker, which runs code_file.h
//
// A worker keeps the files that it has read. When it dies, or takes too long over a question, the
// supervisor reports that and forks another. There are two such pairs: one for DWARF, which can be
// slow, and one for the lower levels of detail, which never have to wait for it.
#ifndef JUDDER_RECORD_SYMBOLS_LINUX_SYMBOLIZER_H
#define JUDDER_RECORD_SYMBOLS_LINUX_SYMBOLIZER_H

#include "record/symbols/linux/code_file.h"

typedef struct symbolizer symbolizer;

typedef struct {
    uint32_t file_id; // small, and the same in all questions about a file
    int file;         // this and the next two are as for code_file_open()
    const char *path;
    uint32_t pid;
    detail_level detail;
    uint64_t address;        // as the linker gave it
    const char *shared_path; // as for code_file_open(), or NULL
} code_question;

typedef enum {
    ANSWER_READY,
    ANSWER_PENDING, // ask again
    ANSWER_FAILED   // the file cannot be read at that level of detail
} answer_state;

// A worker gets `patience_ns` for a question, and more for a large file. If the processes cannot be
// started, every question fails.
symbolizer *symbolizer_start(int64_t patience_ns);
// Starting forks, so it is best done before other threads can hold a lock, such as that of a
// sanitizer's allocator. The next symbolizer_start() gives this one.
void symbolizer_start_ahead(int64_t patience_ns);
// Waits for 2 ms at most. The caller frees an answer that is ready.
answer_state symbolizer_ask(symbolizer *self, const code_question *question, function_list *answer);
// Whether a question at that level would have to wait for an earlier one.
bool symbolizer_is_busy(symbolizer *self, detail_level detail);
void symbolizer_stop(symbolizer *self);

#endif
