// Wire streams in a file, as JUDDER_OUTPUT writes them: one for each process, in turn.
#include <inttypes.h>
#include <string.h>

#include "formats/import/import.h"
#include "ingest/wire_reader.h"
#include "os/text.h"
#include "store/file/write_lock.h"

enum { LARGEST_PACKET = PACKET_HEAD_BYTES + PACKET_LIMIT };

typedef struct {
    import_job *job;
    system_usage systems;
    wire_hello hello; // of the stream in hand
    // The start of the trace, on the clock of the last stream.
    uint64_t clock_id;
    int64_t origin;
} wire_file;

typedef enum {
    STREAM_WHOLE,
    STREAM_SCRIBBLED,
    STREAM_CUT,
    STREAM_DAMAGED,
    STREAM_TOO_BUSY
} stream_outcome;

static bool recognises(jd_reader head) {
    return jd_left(&head) >= WIRE_MAGIC_BYTES && memcmp(head.at, WIRE_MAGIC, WIRE_MAGIC_BYTES) == 0;
}

// ---- From stream to stream

static bool take_hello(wire_file *file, jd_error *why) {
    jd_reader head = bytes_peek(file->job->input, WIRE_PREFACE_BYTES + LARGEST_PACKET);
    jd_reader rest = head;
    wire_hello hello;
    if (wire_read_hello(&rest, &hello, why) != HELLO_WHOLE) return false;
    bytes_skip(file->job->input, (size_t)(rest.at - head.at));
    file->hello = hello;
    file->hello.facts.why_dropped = "while the file could not be written for more than 2 s";
    return true;
}

// Passes over all that precedes the next stream, and takes its hello. Returns where that stream
// starts, or 0 if there is none.
static uint64_t find_next_stream(wire_file *file) {
    input_stream *bytes = file->job->input;
    for (;;) {
        jd_reader window = bytes_peek(bytes, WIRE_MAGIC_BYTES);
        if (jd_left(&window) < WIRE_MAGIC_BYTES) return 0;
        const uint8_t *magic =
            find_bytes(window.at, jd_left(&window), WIRE_MAGIC, WIRE_MAGIC_BYTES);
        if (!magic) {
            bytes_skip(bytes, jd_left(&window) - (WIRE_MAGIC_BYTES - 1));
            continue;
        }
        bytes_skip(bytes, (size_t)(magic - window.at));
        uint64_t start = bytes_offset(bytes);
        if (take_hello(file, &(jd_error){0})) return start;
        bytes_skip(bytes, WIRE_MAGIC_BYTES);
    }
}

// Streams on one clock keep their distance. Any other starts where the trace has got to.
static int64_t origin_of_stream(wire_file *file) {
    const wire_hello *hello = &file->hello;
    if (hello->clock_id != file->clock_id || hello->started_at < file->origin ||
        hello->started_at - file->origin >= TIME_LIMIT / 4) {
        file->clock_id = hello->clock_id;
        file->origin = hello->started_at - LESSER(file->job->duration, TIME_LIMIT / 4);
    }
    return file->origin;
}

// ---- One stream

// A writer that dies may leave part of a packet, into which the next stream then seems to reach.
static bool is_cut_by_next_stream(jd_reader window) {
    packet torn = {0};
    jd_find_packet(window.at, jd_left(&window), &torn);
    size_t reach = PACKET_HEAD_BYTES + (torn.size <= PACKET_LIMIT ? torn.size : 0);
    size_t size = LESSER(jd_left(&window), reach + WIRE_MAGIC_BYTES - 1);
    return find_bytes(window.at, size, WIRE_MAGIC, WIRE_MAGIC_BYTES) != NULL;
}

static stream_outcome read_packets(input_stream *bytes, wire_reader *reader) {
    for (;;) {
        jd_reader window = bytes_peek(bytes, LARGEST_PACKET + WIRE_MAGIC_BYTES);
        packet next;
        packet_state found = jd_find_packet(window.at, jd_left(&window), &next);
        if (found == PACKET_PARTIAL) return STREAM_CUT;
        if (found == PACKET_DAMAGED)
            return is_cut_by_next_stream(window) ? STREAM_CUT : STREAM_DAMAGED;
        wire_state state = wire_reader_take(reader, &next);
        if (state == WIRE_DAMAGED) return STREAM_DAMAGED;
        bytes_skip(bytes, PACKET_HEAD_BYTES + next.size);
        if (wire_reader_load(reader) > OPEN_AT_ONCE_LIMIT) return STREAM_TOO_BUSY;
        if (state == WIRE_ENDED) return next.type == PACKET_END ? STREAM_WHOLE : STREAM_SCRIBBLED;
    }
}

static process_end_kind end_of_cut_stream(const wire_file *file, uint32_t pid, bool has_next) {
    if (has_next) return file->hello.facts.process.pid == pid ? END_EXEC : END_ABRUPT;
    return is_locked_by_program(bytes_descriptor(file->job->input)) ? END_RUNNING : END_ABRUPT;
}

static void warn_of_cut(import_job *job, const process_facts *process, process_end_kind end,
                        uint64_t at) {
    const char *reason = end == END_RUNNING ? "is still running"
                         : end == END_EXEC  ? "became another program"
                                            : "died, or the file was cut";
    import_warn(job, DIAGNOSTIC_CUT_SHORT, 1,
                "the stream of %s (process %" PRIu32 ") in %s has no end: it %s; showing what "
                "precedes byte %" PRIu64,
                process->program, process->pid, bytes_name(job->input), reason, at);
}

// Reads the stream whose hello is in hand, and sets `has_next` if it has taken another.
static bool read_stream(wire_file *file, bool *has_next, jd_error *error) {
    import_job *job = file->job;
    const char *name = bytes_name(job->input);
    process_facts process = file->hello.facts.process;
    wire_reader *reader =
        wire_reader_create(job->writer, &file->systems, &file->hello, origin_of_stream(file));
    stream_outcome outcome = read_packets(job->input, reader);
    if (outcome == STREAM_CUT && wire_reader_is_at_exec(reader)) outcome = STREAM_WHOLE;
    uint64_t stop = bytes_offset(job->input);
    jd_reader rest = bytes_peek(job->input, 1);
    bool is_last = !jd_left(&rest);
    uint64_t next = outcome == STREAM_TOO_BUSY ? 0 : find_next_stream(file);
    *has_next = next != 0;

    process_end_kind if_cut = END_UNKNOWN;
    if (outcome == STREAM_CUT) {
        if_cut = end_of_cut_stream(file, process.pid, *has_next);
        warn_of_cut(job, &process, if_cut, stop);
    } else if (outcome == STREAM_DAMAGED || (outcome == STREAM_WHOLE && !is_last && next != stop)) {
        import_warn(job, DIAGNOSTIC_DAMAGED, 1, "%s is damaged at byte %" PRIu64 "; showing %s",
                    name, stop,
                    *has_next ? "what came before, and the later processes" : "what came before");
    }
    int64_t end = wire_reader_finish(reader, if_cut);
    job->duration = GREATER(job->duration, end);
    return outcome != STREAM_TOO_BUSY ||
           jd_fail(error, "%s has more than %d zones and other events open at byte %" PRIu64, name,
                   OPEN_AT_ONCE_LIMIT, stop);
}

static bool import(import_job *job, jd_error *error) {
    wire_file file = {.job = job, .origin = INT64_MAX};
    jd_error why = {"ends before its first packet"};
    if (!take_hello(&file, &why))
        return jd_fail(error, "%s %.800s", bytes_name(job->input), why.message);
    bool is_read = true;
    for (bool has_next = true; is_read && has_next;) is_read = read_stream(&file, &has_next, error);
    system_usage_finish(&file.systems, writer_catalog(job->writer), &why);
    return is_read;
}

const input_format wire_format = {"a wire stream", recognises, import};
