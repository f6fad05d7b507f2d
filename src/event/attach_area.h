// The attach area: the few pages through which a recorder attaches to a running process.
//
// A process on Linux keeps a memfd named ATTACH_AREA_NAME open, with the attach area at its start
// and room for a segment at ATTACH_AREA_BYTES. Until something records, only the attach area is
// mapped. A recorder of the same user opens the file through /proc, locks it against other
// recorders, and then:
//
//   1. fills in its request, and counts `asked` up;
//   2. diverts events, until `answered` equals `asked`;
//   3. if the answer is yes, reads the segment as the reader of the session that has begun;
//   4. ends that session, and diverts them once more, so that the process goes idle at once.
//
// To divert events is to send the next one of any thread into the library, which looks at this
// area.
#ifndef JUDDER_EVENT_ATTACH_AREA_H
#define JUDDER_EVENT_ATTACH_AREA_H

#include "event/segment.h"

#define ATTACH_AREA_NAME "judder-door" // as programs of release 1.0 have it

enum { ATTACH_AREA_BYTES = 65536 }; // a whole number of pages anywhere

// What takes the events of a process. There is one at a time.
typedef enum {
    READER_NONE,
    READER_ATTACHED,
    READER_LAUNCHER, // the `judder record` that started it
    READER_FILE,
    READER_REMOTE,
    READER_RING
} reader_kind;

typedef enum { ANSWER_YES, ANSWER_TAKEN, ANSWER_NO_MEMORY } attach_answer;

// What a site's gate reads until its first use, and while events are diverted. A real gate is 0
// or 1.
enum { GATE_UNKNOWN = 2 };

typedef struct {
    _Atomic uint32_t version; // of the segment; 0 until the attach area is ready
    _Atomic uint32_t reader;  // a reader_kind

    _Atomic uint32_t asked, answered;
    _Atomic uint32_t recorder_pid; // 0 if the process knows the recorder by another number
    _Atomic uint32_t clock;        // the jd_clock that the recorder can convert
    _Atomic uint32_t is_withdrawn; // the recorder has left without an answer
    _Atomic uint32_t answer;       // a attach_answer

    // One for each system. Every zone reads its own, so they lie apart from all that is written.
    alignas(64) _Atomic char gates[SYSTEM_LIMIT + 1];
} attach_area;

static inline void jd_divert_gates(attach_area *area) {
    for (size_t i = 0; i <= SYSTEM_LIMIT; i++) area->gates[i] = GATE_UNKNOWN;
}

// A thread with room in its block would go on writing inline.
static inline void jd_divert_events(attach_area *area, segment *shared) {
    jd_divert_writers(shared);
    jd_divert_gates(area);
}

#endif
