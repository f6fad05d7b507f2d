// Makes the segment, and decides who reads it: a recorder, a file, a connection or a ring.
#ifndef JUDDER_CLIENT_READERS_H
#define JUDDER_CLIENT_READERS_H

#include "base/error.h"
#include "client/process.h"

// Opens the attach area, or hands a segment to the `judder record` that started the program.
void jd_process_start(void);
void jd_process_before_fork(void);
void jd_process_after_fork(void);

// Makes sure of a segment. Returns false if there is no memory for one.
bool jd_process_ensure_segment(void);

// These need jd_process_lock().
void jd_process_answer_recorder(void);
// Makes sure of a segment, and keeps other readers from it. Returns false if there is one.
bool jd_process_reserve(reader_kind reader, jd_error *error);

// These are for the reader that has reserved the segment.
void jd_process_begin_session(void);
void jd_process_release(void);

#endif
