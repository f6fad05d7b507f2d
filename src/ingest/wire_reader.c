#include "ingest/wire_reader.h"

#include <inttypes.h>
#include <string.h>

// A correction of the clocks may stretch time by one part in this many.
enum { SLEW = 2000 };
// Settling looks again at all that it has kept, so each pass pays for only so much of that.
enum { BACKLOG_PER_PASS = 256 };

struct wire_reader {
    timebase time;
    int64_t wanted_origin, error, last_reading;
    jd_buffer strings, sites;
    dictionary_view names;
    ingest *into;
    catalog *all;
    bool has_end, is_at_exec;
    uint32_t exit_report;
    uint64_t ended_at;   // ticks
    size_t kept, passes; // by the last settling, and since it
    ARRAY(ingest_stream *) streams;
    ARRAY(uint64_t) words;
};

// ---- Fields

static uint64_t field(jd_reader *in) { return jd_left(in) ? jd_get_varint(in) : 0; }

static uint32_t small_field(jd_reader *in) { return jd_left(in) ? jd_get_u32(in) : 0; }

static int64_t time_field(jd_reader *in) {
    return jd_left(in) ? (int64_t)jd_get_upto(in, TIME_LIMIT) : 0;
}

static void text_field(jd_reader *in, char *out, size_t size) {
    jd_reader text = jd_left(in) ? jd_get_sized(in) : *in;
    size = LESSER(jd_left(&text), size - 1);
    memcpy(out, text.at, size);
    out[size] = 0;
}

static loss_count loss_fields(jd_reader *in) {
    loss_count lost = {.zones = field(in)};
    lost.events = field(in);
    return lost;
}

// ---- The start

static bool parse_hello(jd_reader in, wire_hello *hello) {
    process_facts *process = &hello->facts.process;
    *hello = (wire_hello){.facts.may_start_early = true};
    text_field(&in, hello->token, sizeof hello->token);
    text_field(&in, process->program, sizeof process->program);
    text_field(&in, hello->facts.host, sizeof hello->facts.host);
    hello->clock_id = field(&in);
    process->pid = small_field(&in);
    process->clock = small_field(&in);
    hello->sent_at = time_field(&in);
    hello->started_at = time_field(&in);
    hello->facts.has_past = field(&in);
    process->first_thread = small_field(&in);
    process->first_span = field(&in);
    process->inner_cost = small_field(&in);
    process->outer_cost = small_field(&in);
    return !in.failed;
}

hello_state wire_read_hello(jd_reader *in, wire_hello *hello, jd_error *why) {
    if (memcmp(in->at, WIRE_MAGIC, LESSER(jd_left(in), WIRE_MAGIC_BYTES)) != 0)
        return HELLO_FOREIGN;
    if (jd_left(in) < WIRE_PREFACE_BYTES) return HELLO_PARTIAL;
    jd_reader rest = *in;
    jd_get_bytes(&rest, WIRE_MAGIC_BYTES);
    uint64_t version = jd_get_fixed(&rest, 4);
    if (version != WIRE_VERSION) {
        jd_fail(why, "is of version %" PRIu64 ", and this judder reads version %d; upgrade judder",
                version, WIRE_VERSION);
        return HELLO_UNUSABLE;
    }
    packet first;
    packet_state state = jd_find_packet(rest.at, jd_left(&rest), &first);
    if (state == PACKET_PARTIAL) return HELLO_PARTIAL;
    if (state == PACKET_DAMAGED || first.type != PACKET_HELLO ||
        !parse_hello(jd_read(first.payload, first.size), hello)) {
        jd_fail(why, "is damaged at byte %d", WIRE_PREFACE_BYTES);
        return HELLO_UNUSABLE;
    }
    in->at = first.payload + first.size;
    return HELLO_WHOLE;
}

wire_reader *wire_reader_create(trace_writer *writer, system_usage *systems,
                                const wire_hello *hello, int64_t origin) {
    wire_reader *reader = jd_alloc(1, sizeof *reader);
    timebase_start_given(&reader->time, (jd_clock)hello->facts.process.clock, origin);
    reader->wanted_origin = origin;
    reader->all = writer_catalog(writer);
    reader->into =
        ingest_create(writer, &reader->time, systems, &hello->facts, dictionary_of(&reader->names));
    return reader;
}

void wire_reader_align(wire_reader *reader, int64_t origin, int64_t error) {
    reader->wanted_origin = origin;
    int64_t off = origin - reader->time.origin;
    reader->error = GREATER(reader->error, error + (off < 0 ? -off : off));
    ingest_state_clock_error(reader->into, reader->error);
}

// ---- Packets. Each returns false if it makes no sense.

static bool take_clock(wire_reader *reader, jd_reader *in) {
    clock_pair reading = {.ticks = field(in)};
    reading.ns = time_field(in);
    uint64_t converted = ingest_ticks_so_far(reader->into);
    if (converted < reading.ticks) timebase_keep_until(&reader->time, converted);
    int64_t most = reader->last_reading ? GREATER(reading.ns - reader->last_reading, 0) / SLEW : 0;
    int64_t off = reader->wanted_origin - reader->time.origin;
    reader->time.origin += LESSER(GREATER(off, -most), most);
    reader->last_reading = reading.ns;
    timebase_give(&reader->time, reading);
    return true;
}

static bool take_piece(wire_reader *reader, jd_reader *in, jd_buffer *copy, size_t limit) {
    uint64_t offset = field(in);
    jd_reader piece = jd_get_sized(in);
    if (in->failed || offset > copy->count || offset + jd_left(&piece) > limit) return false;
    size_t known = copy->count;
    copy->count = offset;
    jd_put_bytes(copy, piece.at, jd_left(&piece));
    copy->count = GREATER(copy->count, known);
    reader->names = (dictionary_view){(const void *)reader->sites.items,
                                      reader->sites.count / sizeof(segment_site),
                                      (const char *)reader->strings.items, reader->strings.count};
    return true;
}

static bool take_strings(wire_reader *reader, jd_reader *in) {
    return take_piece(reader, in, &reader->strings, SEGMENT_STRING_BYTES);
}

static bool take_sites(wire_reader *reader, jd_reader *in) {
    return take_piece(reader, in, &reader->sites, SEGMENT_SITES * sizeof(segment_site));
}

static ingest_stream **stream_field(wire_reader *reader, jd_reader *in) {
    size_t id = jd_get_upto(in, SEGMENT_STREAMS);
    ARRAY_COVER(reader->streams, id);
    return &reader->streams.items[id];
}

static bool take_open(wire_reader *reader, jd_reader *in) {
    ingest_stream **stream = stream_field(reader, in);
    stream_facts facts = {.opened_at = field(in)};
    facts.thread = small_field(in);
    facts.tid = small_field(in);
    facts.flags = small_field(in);
    facts.stack_kib = small_field(in);
    facts.cpu = (int16_t)(field(in) - 1);
    facts.nice = (int8_t)(field(in) - 128);
    facts.realtime_priority = (uint8_t)field(in);
    if (*stream || in->failed) return false;
    *stream = ingest_open_stream(reader->into, &facts);
    return true;
}

// At the rates where speed counts, this is predictable. So a branch beats jd_get_varint(), with
// which every read has to wait for the one before.
static inline uint32_t get_small(jd_reader *in) {
    if (LIKELY(jd_left(in) >= 2)) {
        uint32_t first = *in->at++;
        if (first < 0x80) return first;
        if (*in->at < 0x80) return (first & 0x7f) | (uint32_t)*in->at++ << 7;
        in->at--;
    }
    return (uint32_t)jd_get_varint(in);
}

// The reverse of jd_pack_events(). Every word takes a byte at least.
static size_t unpack_events(jd_reader *packed, uint64_t *words) {
    jd_reader in = *packed;
    uint64_t *out = words;
    for (uint32_t tag = 0, ticks = 0; jd_left(&in);) {
        uint32_t code = get_small(&in);
        tag = code ? code >> 2 | code << 30 : tag ^ JUDDER_TAG_BEGIN_;
        ticks += get_small(&in);
        uint64_t word = *out++ = (uint64_t)tag << 32 | ticks;
        if (jd_word_kind(word) != WORD_RECORD) continue;
        for (uint32_t left = jd_word_length(word); left && jd_left(&in); left--)
            *out++ = jd_get_varint(&in);
    }
    *packed = in;
    return (size_t)(out - words);
}

static bool take_events(wire_reader *reader, jd_reader *in) {
    ingest_stream *stream = *stream_field(reader, in);
    uint64_t base = field(in);
    ARRAY_RESERVE(reader->words, jd_left(in) + 1);
    size_t count = unpack_events(in, reader->words.items);
    if (!stream || in->failed) return false;
    ingest_read_words(stream, reader->words.items, count, jd_block_base(base));
    return true;
}

static bool take_description(wire_reader *reader, jd_reader *in) {
    ingest_stream *stream = *stream_field(reader, in);
    thread_details details = {.name = small_field(in)};
    details.group = small_field(in);
    details.os_name = small_field(in);
    details.stack_kib = small_field(in);
    if (stream && !in->failed) ingest_describe_thread(stream, details);
    return stream != NULL;
}

static bool take_close(wire_reader *reader, jd_reader *in) {
    ingest_stream **stream = stream_field(reader, in);
    stream_ending ending = {.has_exited = field(in)};
    ending.ticks = field(in);
    ending.dropping_since = field(in);
    ending.lost = loss_fields(in);
    if (!*stream || in->failed) return false;
    ingest_close_stream(*stream, &ending);
    reader->ended_at = GREATER(reader->ended_at, ending.ticks);
    *stream = NULL;
    return true;
}

static bool take_pass(wire_reader *reader, jd_reader *in) {
    uint64_t until = field(in);
    uint32_t trouble = small_field(in);
    ingest_note_trouble(reader->into, trouble, loss_fields(in));
    reader->ended_at = GREATER(reader->ended_at, until);
    if (++reader->passes * BACKLOG_PER_PASS < reader->kept) return true;
    ingest_settle(reader->into, timebase_ns(&reader->time, until));
    reader->kept = ingest_backlog(reader->into);
    reader->passes = 0;
    return true;
}

static bool take_end(wire_reader *reader, jd_reader *in) {
    uint64_t ticks = field(in);
    reader->ended_at = GREATER(reader->ended_at, ticks);
    if (field(in)) ingest_break(reader->into);
    reader->exit_report = small_field(in);
    reader->has_end = true;
    return true;
}

static bool take_exec(wire_reader *reader, jd_reader *in) {
    uint64_t ticks = field(in);
    reader->ended_at = GREATER(reader->ended_at, ticks);
    return true;
}

bool wire_reader_is_at_exec(const wire_reader *reader) { return reader->is_at_exec; }

wire_state wire_reader_take(wire_reader *reader, const packet *next) {
    static bool (*const takers[])(wire_reader *, jd_reader *) = {
        [PACKET_CLOCK] = take_clock,   [PACKET_STRINGS] = take_strings,
        [PACKET_SITES] = take_sites,   [PACKET_OPEN] = take_open,
        [PACKET_EVENTS] = take_events, [PACKET_DESCRIBE] = take_description,
        [PACKET_CLOSE] = take_close,   [PACKET_PASS] = take_pass,
        [PACKET_END] = take_end,       [PACKET_EXEC] = take_exec,
    };
    reader->is_at_exec = next->type == PACKET_EXEC;
    if (next->type >= COUNT_OF(takers) || !takers[next->type]) return WIRE_GOES_ON;
    jd_reader in = jd_read(next->payload, next->size);
    if (!takers[next->type](reader, &in) || in.failed) return WIRE_DAMAGED;
    return next->type == PACKET_END || ingest_is_broken(reader->into) ? WIRE_ENDED : WIRE_GOES_ON;
}

size_t wire_reader_load(const wire_reader *reader) {
    enum { WORDS_IN_LOAD = 8 }; // that take as much memory as one of the others
    return ingest_open_zones(reader->into) + ingest_backlog(reader->into) +
           ingest_held_words(reader->into) / WORDS_IN_LOAD;
}

int64_t wire_reader_finish(wire_reader *reader, process_end_kind if_cut) {
    uint64_t latest = ingest_last_ticks(reader->into);
    stream_ending ending = {.ticks = GREATER(reader->ended_at, latest)};
    for (size_t id = 0; id < reader->streams.count; id++)
        if (reader->streams.items[id]) ingest_close_stream(reader->streams.items[id], &ending);
    int64_t end = timebase_ns(&reader->time, ending.ticks);
    if (reader->is_at_exec) if_cut = END_EXEC;
    process_end how = {if_cut, .time = if_cut == END_ABRUPT || if_cut == END_EXEC ? end : -1};
    if (reader->has_end) how = process_end_of_report(reader->exit_report, false, end);
    // One that has failed is worth knowing of, even if it made no event.
    if (process_failed(how)) ingest_process(reader->into);
    catalog_set_process_end(reader->all, ingest_finish(reader->into, end), how);
    timebase_free(&reader->time);
    ARRAY_FREE(reader->strings);
    ARRAY_FREE(reader->sites);
    ARRAY_FREE(reader->streams);
    ARRAY_FREE(reader->words);
    free(reader);
    return end;
}
