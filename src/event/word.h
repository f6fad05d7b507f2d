// Event words: what a thread writes into its blocks.
//
//     63  62 61              32 31                         0
//     | kind | site            | ticks since the block's base |   a begin or an end
//     | kind | type  | length  | ticks since the block's base |   a record
//
// The upper half is the tag. A block's base is a multiple of 2^32, so that the lower half is just
// the lower half of the clock, and a thread takes a new block when the clock's upper half changes.
// A record is followed by `length` words of payload, and lies whole in one block. Readers skip
// types that they do not know, and payload beyond what they expect.
#ifndef JUDDER_EVENT_WORD_H
#define JUDDER_EVENT_WORD_H

#include <stdbool.h>
#include <stdint.h>

#include <judder/judder.h>

enum { WORD_END = 0, WORD_BEGIN = 1, WORD_RECORD = 2 };

// Each line gives the payload. Sites and strings are ids in the segment's dictionary.
typedef enum {
    RECORD_TEXT = 1,        // offset, size, bytes: a piece of the text of the next record
    RECORD_INT = 2,         // the zone's site, key string, int64
    RECORD_DOUBLE = 3,      // the zone's site, key string, double
    RECORD_STRING = 4,      // the zone's site, key string; has text
    RECORD_COLOR = 5,       // the zone's site, 0xRRGGBB
    RECORD_FRAME = 6,       // site, and perhaps a frame_mark
    RECORD_COUNTER = 7,     // site, double
    RECORD_LOG = 8,         // level; has text
    RECORD_BOOKMARK = 9,    // has text
    RECORD_SPAN_BEGIN = 10, // span id, site, track string, 1 if the track hangs under the thread
    RECORD_SPAN_END = 11,   // span id
    RECORD_FLOW = 12,       // name string, the thread and the ticks at which the flow began
    RECORD_END_AGAIN = 13,  // the zone's site, file string and line of the surplus JUDDER_END
    RECORD_PAUSE = 14,      // ticks at which the thread began and stopped working for the profiler
    RECORD_GAP = 15,        // ticks at which dropping began; zones and other events lost so far
    RECORD_VALUE_SET = 16,  // site, one to five int64s. The site's unit has their labels.
    RECORD_VALUE_ADD = 17,  // likewise
    RECORD_SYSTEM = 18,     // name string, system_event
    RECORD_LOCK_WAITING = 19, // name string, address
    RECORD_LOCK_GAVE_UP = 20, // likewise, as are the next three
    RECORD_LOCK_ACQUIRED = 21,
    RECORD_LOCK_SHARED = 22,
    RECORD_LOCK_RELEASING = 23,
    // A piece of a sampled stack: VM string, judder_now_ns(), period, depth, the frames in the
    // pieces before, and then sites, outermost first.
    RECORD_STACK = 24,
    // A queue is 1 + its GPU's number, or 2^32 - 1 for the calling thread, above its name string.
    // The times are readings of judder_now_ns().
    RECORD_GPU_ZONE = 25,      // queue, begin, end, site
    RECORD_GPU_WORK = 26,      // queue, begin, end, submission
    RECORD_GPU_SIGNAL = 27,    // queue, time, the fence's name string and id, value
    RECORD_GPU_WAIT = 28,      // likewise
    RECORD_GPU_CLOCK = 29,     // queue, time, by how many ns its times may be off from then on
    RECORD_GPU_LOSS = 30,      // queue, gpu_loss, count
    RECORD_GPU_FREQUENCY = 31, // the GPU's number, time, hertz and load as doubles
    RECORD_GPU_SETTLED = 32,   // queue, a time before which no more of its zones and batches begin
    RECORD_CALLER = 33, // of the begin or frame mark that follows: stack pointer, place in the code
    RECORD_JUMP = 34,   // none: a jump has left every zone that is open in this stream
    RECORD_LONGJMP = 35, // ticks of its setjmp: it is leaving the zones that began after that
    RECORD_NAMED = 36,   // the name string of the feature that reads it, four values; has text
    RECORD_EARLIER = 37, // the ticks at which the zone that begins next had really begun
    // These begin with the name string of a pool. See stack_strings.h for a stack.
    RECORD_ALLOCATION = 38,  // address, size, and perhaps a stack and allocation_flags
    RECORD_FREE = 39,        // address, and if it is to be moved, the new size
    RECORD_FREE_POOL = 40,   // no more: all of the pool is freed
    RECORD_FREE_RANGE = 41,  // address, size: whatever the pool has there, also in part
    RECORD_FREE_UNDONE = 42, // no more: the thread's last event, a free with a size, has failed
    RECORD_FIBER = 43,      // name string, id: the fiber that the thread runs from now on, or zeros
    RECORD_ZONE_NAME = 44,  // the zone's site, the site that has its new name
    RECORD_CALL_STACK = 45, // the site of the zone, or 0 for the message that follows; a stack
    RECORD_IMAGE = 46,      // a piece of a frame's picture; see frame_image.h
    RECORD_TAG = 47,        // key string, its site of tag_sites.h or 0; has text
    RECORD_TYPES
} record_type;

_Static_assert(JUDDER_TAG_SET_ >> 16 == (WORD_RECORD << 14 | RECORD_VALUE_SET) &&
                   JUDDER_TAG_ADD_ >> 16 == (WORD_RECORD << 14 | RECORD_VALUE_ADD),
               "the inline path writes these");

// Beside JUDDER_SITE_MANUAL_ in a site's flags. Its calls need not take room on the thread's stack.
#define SITE_OF_SCRIPT 2u

// The time in which a server waits for work lies between its frames.
typedef enum {
    FRAME_GOES_ON, // one frame ends, and the next begins
    FRAME_IDLES,   // one ends
    FRAME_RESUMES  // the next begins
} frame_mark;

// The name of a RECORD_NAMED after which the hooks record no more allocations or frees.
#define MEMORY_STOPS_RECORD "memory_stops"

// The name of a RECORD_NAMED that cuts off the open zones of the fiber in which it is written.
#define FIBER_ABANDONED_RECORD "fiber_abandoned"

typedef enum {
    ALLOCATION_IS_RANGE = 1, // it replaces what lies there, and may be freed in part
    ALLOCATION_IS_MOVE = 2 // it counts only if the thread's last RECORD_FREE_RANGE found something
} allocation_flags;

typedef enum {
    SYSTEM_REGISTERED,
    SYSTEM_UNREGISTERED,
    SYSTEM_SWITCHED_ON,
    SYSTEM_SWITCHED_OFF
} system_event;

typedef enum {
    GPU_LOSS_UNTIMED,
    GPU_LOSS_UNCALIBRATED,
    GPU_LOSS_BAD_TIMESTAMPS,
    // These cost precision, and no result.
    GPU_LOSS_OTHER_EPOCH,
    GPU_LOSS_RESTART,
    GPU_LOSS_WRONG_PERIOD
} gpu_loss;

enum {
    VALUE_LIMIT = 5,   // in one register
    TEXT_LIMIT = 4096, // bytes of a name or a message; the rest is cut off
    TEXT_PIECE = 256   // bytes in one RECORD_TEXT, so that it fits the smallest block
};

enum { STACK_HEAD = 5, STACK_PIECE = 32 }; // words of a RECORD_STACK: before its sites, and of them

static inline bool jd_is_of_memory(record_type type) {
    return type >= RECORD_ALLOCATION && type <= RECORD_FREE_UNDONE;
}

// Whether the program asked for it, so that losing it is a loss.
static inline bool jd_is_event(record_type type) {
    return type != RECORD_CALLER && type != RECORD_JUMP && type != RECORD_LONGJMP &&
           type != RECORD_EARLIER && type != RECORD_FIBER;
}

static inline uint32_t jd_record_tag(record_type type, uint32_t length) {
    return (uint32_t)WORD_RECORD << 30 | (uint32_t)type << 16 | length;
}

static inline uint32_t jd_word_tag(uint64_t word) { return (uint32_t)(word >> 32); }
static inline unsigned jd_word_kind(uint64_t word) { return (unsigned)(word >> 62); }
static inline uint32_t jd_word_site(uint64_t word) { return jd_word_tag(word) & 0x3fffffff; }
static inline unsigned jd_word_type(uint64_t word) { return jd_word_site(word) >> 16; }
static inline uint32_t jd_word_length(uint64_t word) { return jd_word_tag(word) & 0xffff; }
static inline uint32_t jd_word_ticks(uint64_t word) { return (uint32_t)word; }

#endif
