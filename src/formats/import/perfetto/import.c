// Reads Perfetto's protobuf: a row of packets, each of which protobuf-c unpacks by itself.
//
// Clocks are converted to that of the first event, by the latest snapshot before each. Packets may
// be compressed with deflate or zstd. Tracks that are not threads and have one name are merged.
#include <inttypes.h>

#include "formats/import/chrome/events.h"
#include "formats/import/perfetto/reader.h"

// However small, a packet and a decompressor take as long as so many bytes of expansion.
enum { PACKET_COST = 32, DECOMPRESSOR_COST = 16 << 10 };

// ---- Packets

static void read_packets(perfetto_reader *self, input_stream *input);

static void read_compressed(perfetto_reader *self, ProtobufCBinaryData bytes, bool is_zlib) {
    input_stream *inner = bytes_from_memory(bytes_name(self->input), bytes.data, bytes.len);
    if (is_zlib) bytes_inflate(inner);
    read_packets(self, inner);
    jd_error why;
    bytes_state state = bytes_get_state(inner, &why);
    if (state == BYTES_CUT) draft_repair(self->into, REPAIR_DAMAGE);
    account_expansion(self, state == BYTES_FAILED ? SIZE_MAX / 2
                                                  : DECOMPRESSOR_COST + bytes_between(inner));
    bytes_close(inner);
}

// Packets about the trace itself, such as its configuration, are no events and go unremarked.
static void note_other_data(perfetto_reader *self, const Perfetto__Packet *packet) {
    static const struct {
        uint32_t field;
        const char *sort;
    } sorts[] = {
        {7, "system statistics"}, {9, "process statistics"}, {37, "heap profiles"},
        {38, "battery counters"}, {39, "Android logs"},      {40, "power rails"},
        {52, "GPU counters"},     {53, "GPU render stages"}, {54, "samples"},
        {56, "heap graphs"},      {57, "graphics frames"},   {65, "Vulkan calls"},
        {66, "samples"},          {71, "GPU memory totals"}, {73, "memory dumps"},
        {76, "frame timelines"},  {95, "ETW events"},        {117, "task states"},
        {118, "CPU frequencies"}, {129, "GPU frequencies"},  {135, "samples"},
    };
    for (size_t i = 0; i < packet->base.n_unknown_fields; i++)
        for (size_t k = 0; k < COUNT_OF(sorts); k++)
            if (sorts[k].field == packet->base.unknown_fields[i].tag)
                draft_skip(self->into, text_of(sorts[k].sort));
}

static void take_timed(perfetto_reader *self, sequence *from, const Perfetto__Packet *packet,
                       const Perfetto__Extras *extras) {
    uint32_t clock;
    uint64_t reading;
    read_packet_time(from, packet, &clock, &reading);
    const Perfetto__Event *event = packet->event;
    int64_t time;
    if (extras && extras->has_duration_ns && to_trace_time(self, clock, reading, &time))
        draft_declare_span(self->into, time, extras->duration_ns);
    if (extras && extras->is_partial) draft_declare_partial(self->into);
    if (!event) return;

    if (event->has_delta_us) reading = (from->now_us += (uint64_t)event->delta_us) * 1000;
    if (event->has_absolute_us) reading = (uint64_t)event->absolute_us * 1000;
    bool has_time = packet->has_timestamp || event->has_delta_us || event->has_absolute_us;
    if (packet->sequence_flags & PERFETTO_NEEDS_STATE && !from->has_state)
        draft_repair(self->into, REPAIR_STATE);
    else if (has_time && to_trace_time(self, clock, reading, &time))
        take_track_event(self, from, event, time);
    else draft_repair(self->into, REPAIR_TIME);
}

static void take_packet(perfetto_reader *self, const Perfetto__Packet *packet, bool is_inner) {
    if (packet->has_deflated_packets || packet->has_zstd_packets) {
        if (is_inner) draft_repair(self->into, REPAIR_DAMAGE);
        else if (packet->has_zstd_packets) read_compressed(self, packet->zstd_packets, false);
        else read_compressed(self, packet->deflated_packets, true);
        return;
    }
    sequence *from = enter_sequence(self, packet);
    const Perfetto__Extras *extras =
        packet->has_extras ? unpack_message(self, &perfetto__extras__descriptor, packet->extras)
                           : NULL;
    take_descriptors(self, from, packet, extras);
    if (packet->snapshot) take_snapshot(self, from, packet->snapshot);
    else take_timed(self, from, packet, extras);
    if (packet->kernel_events) take_kernel_events(self, packet->kernel_events);
    note_other_data(self, packet);
}

// Perfetto's service writes a marker every few seconds, as the end of a packet.
static void skip_to_marker(input_stream *input) {
    static const char marker[] = "\x82\x47\x7a\x76\xb2\x8d\x42\xba\x81\xdc\x33\x32\x6d\x57\xa0\x79";
    for (;;) {
        jd_reader bytes = bytes_peek(input, 2 * strlen(marker));
        const char *found = text_find(text_between(bytes.at, bytes.end), marker);
        bool is_last = jd_left(&bytes) < 2 * strlen(marker);
        bytes_skip(input, found     ? text_between(bytes.at, found).size + strlen(marker)
                          : is_last ? jd_left(&bytes)
                                    : jd_left(&bytes) - strlen(marker));
        if (found || is_last) return;
    }
}

// Returns the size of the packet with its frame, or 0 at the end or if the frame is broken.
static size_t peek_packet(perfetto_reader *self, input_stream *input, ProtobufCBinaryData *packet) {
    jd_reader head = bytes_peek(input, 1 + JD_VARINT_MAX), in = head;
    if (!jd_left(&in)) return 0;
    bool is_framed = *in.at++ == PERFETTO_PACKET_TAG;
    uint64_t size = jd_get_varint(&in);
    size_t frame = (size_t)(in.at - head.at);
    if (!is_framed || (in.failed && frame > JD_VARINT_MAX)) {
        draft_repair(self->into, REPAIR_DAMAGE);
        skip_to_marker(input);
        return 0;
    }
    if (size > IMPORT_EVENT_LIMIT)
        return draft_refuse(self->into, "has a packet of more than %d MB at byte %" PRIu64,
                            IMPORT_EVENT_LIMIT >> 20, bytes_offset(self->input));
    jd_reader whole = bytes_peek(input, frame + size);
    *packet = (ProtobufCBinaryData){size, (uint8_t *)whole.at + frame};
    if (!in.failed && jd_left(&whole) >= frame + size) return frame + size;
    bytes_skip(input, jd_left(&whole));
    if (input == self->input) draft_cut_short(self->into, bytes_offset(input));
    else draft_repair(self->into, REPAIR_DAMAGE);
    return 0;
}

static bool has_bytes(input_stream *input) {
    jd_reader bytes = bytes_peek(input, 1);
    return jd_left(&bytes);
}

static void read_packets(perfetto_reader *self, input_stream *input) {
    message_arena arena, *outer = self->arena;
    arena_start(&arena);
    self->arena = &arena;
    while (!draft_is_refused(self->into) && has_bytes(input)) {
        uint64_t start = bytes_offset(input);
        ProtobufCBinaryData bytes = {0};
        size_t size = peek_packet(self, input, &bytes);
        const Perfetto__Packet *packet =
            size ? unpack_message(self, &perfetto__packet__descriptor, bytes) : NULL;
        if (packet) take_packet(self, packet, outer != NULL);
        bytes_skip(input, size);
        arena_clear(&arena, 1);
        account_expansion(self, PACKET_COST + (outer ? bytes_offset(input) - start : 0));
    }
    arena_clear(&arena, 0);
    ARRAY_FREE(arena.blocks);
    self->arena = outer;
}

static bool import_perfetto(import_job *job, jd_error *error) {
    perfetto_reader self = {.input = job->input, .into = draft_start(job)};
    self.arguments.into = self.into;
    read_packets(&self, job->input);
    chrome_finish(self.into);
    finish_tracks(&self);
    if (self.kernel) kernel_finish(self.kernel);

    free_sequences(&self);
    jd_map_free(&self.running);
    jd_map_free(&self.clock_places);
    ARRAY_FREE(self.clock_offsets);
    ARRAY_FREE(self.tracks);
    ARRAY_FREE(self.categories);
    ARRAY_FREE(self.json);
    argument_maker_free(&self.arguments);
    return draft_finish(self.into, error);
}

// ---- Telling it from text that starts with an empty line

// Whether the bytes are fields of some message, the last of which may be cut if `is_whole` is
// false.
static bool are_fields(jd_reader in, bool is_whole) {
    enum { VARINT = 0, FIXED_64 = 1, SIZED = 2, FIXED_32 = 5 };
    while (jd_left(&in)) {
        uint64_t tag = jd_get_varint(&in);
        if (!in.failed && tag < 8) return false;
        switch (tag & 7) {
        case VARINT: jd_get_varint(&in); break;
        case FIXED_64: jd_get_bytes(&in, 8); break;
        case SIZED: jd_get_sized(&in); break;
        case FIXED_32: jd_get_bytes(&in, 4); break;
        default: return false;
        }
    }
    return !in.failed || !is_whole;
}

static bool is_perfetto(jd_reader head) {
    enum { PACKETS_CHECKED = 3 };
    bool is_binary = false;
    for (int sound = 0; sound < PACKETS_CHECKED && jd_left(&head); sound++) {
        if (*head.at++ != PERFETTO_PACKET_TAG) return is_binary && sound > 1;
        uint64_t size = jd_get_varint(&head);
        if (size > jd_left(&head))
            return (is_binary || (!sound && size > INT8_MAX)) && are_fields(head, false);
        jd_reader packet = jd_get_bytes(&head, size);
        if (!are_fields(packet, true)) return false;
        is_binary |= size < '\t';
        for (; packet.at < packet.end; packet.at++)
            is_binary |= *packet.at < '\t' || *packet.at >> 7;
    }
    return is_binary;
}

const input_format perfetto_format = {"Perfetto protobuf", is_perfetto, import_perfetto};
