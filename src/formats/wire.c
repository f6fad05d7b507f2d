// A wire stream in a file, as JUDDER_OUTPUT writes it.
#include <inttypes.h>
#include <string.h>

#include "formats/import.h"
#include "ingest/wire_reader.h"

enum { LARGEST_PACKET = PACKET_HEAD_BYTES + PACKET_LIMIT };

static bool recognises(jd_reader head) {
    return jd_left(&head) >= WIRE_MAGIC_BYTES && memcmp(head.at, WIRE_MAGIC, WIRE_MAGIC_BYTES) == 0;
}

static bool read_packets(import_job *job, wire_reader *reader, jd_error *error) {
    const char *name = bytes_name(job->source);
    wire_state state = WIRE_GOES_ON;
    while (state == WIRE_GOES_ON) {
        jd_reader window = bytes_peek(job->source, LARGEST_PACKET);
        packet next;
        packet_state found = jd_find_packet(window.at, jd_left(&window), &next);
        if (found == PACKET_PARTIAL) break;
        state = found == PACKET_WHOLE ? wire_reader_take(reader, &next) : WIRE_DAMAGED;
        if (state != WIRE_DAMAGED) bytes_skip(job->source, PACKET_HEAD_BYTES + next.size);
        if (wire_reader_load(reader) > OPEN_AT_ONCE_LIMIT)
            return jd_fail(error,
                           "%s has more than %d zones and other events open at byte %" PRIu64, name,
                           OPEN_AT_ONCE_LIMIT, bytes_offset(job->source));
    }
    if (state == WIRE_DAMAGED)
        import_warn(job, "damaged", 1,
                    "%s is damaged at byte %" PRIu64 "; showing what came before", name,
                    bytes_offset(job->source));
    else if (state == WIRE_GOES_ON)
        import_warn(job, "cut_short", 1,
                    "%s has no end: its program died or is still running, or the file was cut; "
                    "showing its first %" PRIu64 " bytes",
                    name, bytes_offset(job->source));
    return true;
}

static bool import(import_job *job, jd_error *error) {
    jd_reader head = bytes_peek(job->source, WIRE_PREFACE_BYTES + LARGEST_PACKET), rest = head;
    wire_hello hello;
    jd_error why = {"ends before its first packet"};
    if (wire_read_hello(&rest, &hello, &why) != HELLO_WHOLE)
        return jd_fail(error, "%s %.800s", bytes_name(job->source), why.message);
    bytes_skip(job->source, (size_t)(rest.at - head.at));

    system_roll systems = {0};
    hello.facts.why_dropped = "while the file could not be written for more than 2 s";
    wire_reader *reader = wire_reader_create(job->writer, &systems, &hello, hello.started_at);
    bool is_read = read_packets(job, reader, error);
    job->duration = wire_reader_finish(reader);
    system_roll_finish(&systems, writer_catalog(job->writer), &why);
    return is_read;
}

const input_format wire_format = {"a wire stream", recognises, import};
