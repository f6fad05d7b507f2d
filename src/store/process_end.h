// How a recorded process ended.
#ifndef JUDDER_STORE_PROCESS_END_H
#define JUDDER_STORE_PROCESS_END_H

#include "store/catalog.h"

// Files hold these numbers.
typedef enum {
    END_UNKNOWN, // the trace does not say, as one of release 1.0 or of another tool
    END_EXIT,    // `code` is its status
    END_SIGNAL,  // `code` is the signal, in Linux's numbering
    END_ABRUPT,  // its events stop with no sign of an exit, and the system did not tell why
    END_EXEC,    // it became another program
    END_RUNNING, // it outlived the recording
    END_KINDS
} process_end_kind;

typedef struct {
    process_end_kind kind;
    uint32_t code;
    int64_t time; // -1 if it is not known, or the process was still running
} process_end;

process_end catalog_process_end(const catalog_process *process);
void catalog_set_process_end(catalog *all, uint32_t process, process_end end);
// Whether it is the ending of the process before it too, as when each is a load of one plugin.
bool repeats_ending(const catalog *all, uint32_t process);
// `status` is what wait() gives.
process_end process_end_of_status(int status, int64_t time);
// By the `exit_report` of event/segment.h.
process_end process_end_of_report(uint32_t report, bool is_gone, int64_t time);

// Whether it was stopped in the middle of what it was doing.
bool process_died(process_end end);
// Whether it exited with status 0.
bool process_succeeded(process_end end);
// Whether it died, or exited with a status other than 0.
bool process_failed(process_end end);
// Whether it died of a fault of its own, such as SIGSEGV or SIGABRT.
bool process_crashed(process_end end);

enum { TIMEOUT_STATUS = 124 }; // what `timeout` exits with when it has stopped its command

// Whether the failure of a wrapper, such as a shell, only repeats that of another process.
bool passes_on_failure(const catalog *all, uint32_t wrapper_pid, process_end wrapper);

// "exit", "signal", "abrupt", "exec" or "running", as in JSON. NULL if it is not known.
const char *process_end_name(process_end end);

enum { PROCESS_END_TEXT_SIZE = 64 };
// Such as "SIGABRT". NULL unless a signal ended it.
const char *process_signal_name(process_end end, char room[PROCESS_END_TEXT_SIZE]);
// What follows the process's name in a sentence, such as "was killed by SIGABRT".
const char *process_end_text(process_end end, char room[PROCESS_END_TEXT_SIZE]);

#endif
