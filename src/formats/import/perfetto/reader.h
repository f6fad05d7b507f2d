// The state of an import of Perfetto's protobuf, shared by the files that read its packets.
#ifndef JUDDER_FORMATS_IMPORT_PERFETTO_READER_H
#define JUDDER_FORMATS_IMPORT_PERFETTO_READER_H

#include <perfetto.pb-c.h>

#include "formats/import/chrome/arguments.h"
#include "formats/import/ftrace/kernel_events.h"
#include "formats/perfetto.h"

typedef struct {
    uint32_t id, base;                // `base` is the global clock that it was last read along with
    uint64_t now, unit_ns, offset_ns; // arithmetic on times wraps, and the result is checked
    bool is_incremental;
} sequence_clock;

// What one writer's packets take for granted.
typedef struct {
    bool has_state, has_packets;
    jd_buffer texts; // sized texts, or for a location a catalog_site
    jd_map interned; // from a table and an iid to 1 + an offset in `texts`
    uint32_t default_clock;
    bool has_default_track;
    uint64_t default_track;
    ARRAY(uint64_t) default_counters[2]; // of integers, and of doubles
    ARRAY(sequence_clock) clocks;
    ARRAY(double) sums; // of incremental counters
    jd_map sum_places;  // from a track to 1 + an index

    // Of writers from before tracks had descriptors.
    uint32_t thread;
    uint64_t now_us;
} sequence;

typedef struct {
    double multiplier;
    bool is_incremental;
    bool is_builtin; // a thread's CPU time or instructions, which come with every event
} counter_rules;

typedef struct {
    uint32_t parent;     // a track of the draft
    uint32_t first_name; // of a slice, for a track that has none
    bool has_uuid;
    counter_rules counter;
} track_notes;

// Memory for the messages of one packet.
typedef struct {
    ProtobufCAllocator allocator;
    ARRAY(uint8_t *) blocks;
    size_t used, block_size, total; // the first two are of the last block
} message_arena;

typedef struct {
    input_stream *input;
    draft *into;
    kernel *kernel;
    jd_map running; // from a CPU to 1 + the tid on it

    message_arena *arena;
    uint64_t expanded; // bytes that packets have unpacked to, or have referred to
    size_t state_bytes;
    ARRAY(sequence *) sequences;
    jd_map sequence_places;

    jd_map clock_places;
    ARRAY(uint64_t) clock_offsets; // what to add to a global clock for a common time
    uint32_t trace_clock;

    ARRAY(track_notes) tracks; // by number in the draft
    argument_maker arguments;
    jd_buffer categories, json;
} perfetto_reader;

static inline text_view text_of_field(ProtobufCBinaryData field) {
    return (text_view){(const char *)field.data, field.len};
}

// ---- messages.c

void arena_start(message_arena *arena);
// Keeps the first `kept` blocks, which is 0 or 1.
void arena_clear(message_arena *arena, size_t kept);
// Returns NULL if the bytes are malformed. The message lasts as long as its packet.
void *unpack_message(perfetto_reader *self, const ProtobufCMessageDescriptor *type,
                     ProtobufCBinaryData bytes);
// Counts bytes that the input stands for, and refuses it once they are out of all proportion.
bool account_expansion(perfetto_reader *self, size_t size);

// ---- sequences.c

typedef enum {
    INTERNED_CATEGORY,
    INTERNED_NAME,
    INTERNED_KEY,
    INTERNED_VALUE,
    INTERNED_LOG,
    INTERNED_LOCATION
} interned_table;

// Applies what a packet says of its sequence's state.
sequence *enter_sequence(perfetto_reader *self, const Perfetto__Packet *packet);
// Empty if the iid is not known. It is valid until the next packet.
text_view interned_text(perfetto_reader *self, const sequence *from, interned_table table,
                        uint64_t iid);
// Adds to a counter whose values are steps, which each sequence sums by itself.
double step_counter(perfetto_reader *self, sequence *from, uint32_t track, double step);
catalog_site site_of_location(perfetto_reader *self, const Perfetto__Location *location);
void free_sequences(perfetto_reader *self);

// ---- clocks.c

void take_snapshot(perfetto_reader *self, sequence *from, const Perfetto__Snapshot *snapshot);
// Moves an incremental clock on. Afterwards `clock` is a global one, and `time` is on it.
void read_packet_time(sequence *from, const Perfetto__Packet *packet, uint32_t *clock,
                      uint64_t *time);
// Converts to the clock of the trace, which is the first that is converted from.
bool to_trace_time(perfetto_reader *self, uint32_t clock, uint64_t time, int64_t *result);

// ---- tracks.c

uint32_t track_of_uuid(perfetto_reader *self, uint64_t uuid);
// Valid until another track is added.
track_notes *notes_of(perfetto_reader *self, uint32_t track);

void take_descriptors(perfetto_reader *self, sequence *from, const Perfetto__Packet *packet,
                      const Perfetto__Extras *extras);
// Settles where each track belongs, once all descriptors are in.
void finish_tracks(perfetto_reader *self);

// ---- events.c, annotations.c and kernel.c

void take_track_event(perfetto_reader *self, sequence *from, const Perfetto__Event *event,
                      int64_t time);
// The result is valid until the next call.
jd_reader read_annotations(perfetto_reader *self, const sequence *from,
                           const Perfetto__Event *event);
void take_kernel_events(perfetto_reader *self, const Perfetto__KernelEvents *bundle);

#endif
