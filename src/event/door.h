// The door: the few pages through which a recorder attaches to a running process.
//
// A process on Linux keeps a memfd named DOOR_NAME open, with the door at its start and room for a
// segment at DOOR_BYTES. Until something records, only the door is mapped. A recorder of the same
// user opens the file through /proc, locks it against other recorders, and then:
//
//   1. fills in its request, and counts `asked` up;
//   2. knocks, until `answered` equals `asked`;
//   3. if the answer is yes, reads the segment as the reader of the session that has begun;
//   4. ends that session, and knocks once more, so that the process goes idle at once.
//
// A knock sends the next event of any thread into the library, which looks at the door.
#ifndef JUDDER_EVENT_DOOR_H
#define JUDDER_EVENT_DOOR_H

#include "event/segment.h"

#define DOOR_NAME "judder-door"

enum { DOOR_BYTES = 65536 }; // a whole number of pages anywhere

// What takes the events of a process. There is one at a time.
typedef enum {
    READER_NONE,
    READER_ATTACHED,
    READER_LAUNCHER, // the `judder record` that started it
    READER_FILE,
    READER_REMOTE,
    READER_RING
} reader_kind;

typedef enum { ANSWER_YES, ANSWER_TAKEN, ANSWER_NO_MEMORY } door_answer;

// What a site's gate reads until its first use, and after a knock. A real gate is 0 or 1.
enum { GATE_UNKNOWN = 2 };

typedef struct {
    _Atomic uint32_t version; // of the segment; 0 until the door is ready
    _Atomic uint32_t reader;  // a reader_kind

    _Atomic uint32_t asked, answered;
    _Atomic uint32_t recorder_pid; // 0 if the process knows the recorder by another number
    _Atomic uint32_t clock;        // the jd_clock that the recorder can convert
    _Atomic uint32_t is_withdrawn; // the recorder has left without an answer
    _Atomic uint32_t answer;       // a door_answer

    // One for each system. Every zone reads its own, so they lie apart from all that is written.
    alignas(64) _Atomic char gates[SYSTEM_LIMIT + 1];
} door;

static inline void jd_knock_on_gates(door *entrance) {
    for (size_t i = 0; i <= SYSTEM_LIMIT; i++) entrance->gates[i] = GATE_UNKNOWN;
}

// A thread with room in its block would go on writing inline.
static inline void jd_knock(door *entrance, segment *shared) {
    jd_summon_writers(shared);
    jd_knock_on_gates(entrance);
}

#endif
