// Tells a file that an export wrote from any other, such as a project's own JSON or another tool's
// recording. Only the first kind may be replaced by the next export.

#include <perfetto.pb-c.h>

#include "formats/export/export.h"
#include "formats/import/chrome/events.h"
#include "formats/import/import.h"
#include "formats/perfetto.h"
#include "os/files.h"

bool is_judder_export(text_view head) {
    return judge_file_header(jd_read(head.at, head.size), &(uint32_t){0}) != HEADER_FOREIGN;
}

// The first line opens the array, and the second is our metadata.
bool is_chrome_export(text_view head) {
    bool opens_events = text_find(text_split(&head, "\n"), "\"traceEvents\":[") != NULL;
    return opens_events && text_find(text_split(&head, "\n"), "\"name\":\"" TRACE_METADATA "\"");
}

bool is_perfetto_export(text_view head) {
    jd_reader in = jd_read(head.at, head.size);
    if (jd_get_varint(&in) != PERFETTO_PACKET_TAG) return false;
    jd_reader bytes = jd_get_sized(&in);
    Perfetto__Packet *first = perfetto__packet__unpack(NULL, jd_left(&bytes), bytes.at);
    bool has_extras = first && first->has_extras;
    if (first) perfetto__packet__free_unpacked(first, NULL);
    return has_extras;
}

static bool is_folded_line(text_view line) {
    size_t number = line.size;
    while (number && is_digit(line.at[number - 1])) number--;
    return number > 1 && number < line.size && line.at[number - 1] == ' ';
}

// The head may end in the middle of a line.
bool is_folded_export(text_view head) {
    do {
        if (!is_folded_line(text_split(&head, "\n"))) return false;
    } while (text_find(head, "\n"));
    return true;
}

bool is_csv_export(text_view head) {
    return text_starts(head, "name,system,start_ns,dur_ns,self_ns,depth,");
}

file_content judge_content(const char *path, const export_format *format) {
    file_facts facts = facts_of_path(path);
    if (!facts.is_regular || !facts.size) return CONTENT_NONE;
    int file = file_open(path, OPEN_TO_READ);
    if (file < 0) return CONTENT_OTHER;
    input_stream *input = bytes_from_file(path, file, NULL);
    jd_reader head = bytes_peek(input, HEAD_BYTES);
    // An export of no zones is empty, and may be compressed even so.
    bool is_empty = !jd_left(&head) && bytes_get_state(input, &(jd_error){0}) == BYTES_SOUND;
    bool is_ours = jd_left(&head) && format->recognises(text_between(head.at, head.end));
    bytes_close(input);
    return is_empty ? CONTENT_NONE : is_ours ? CONTENT_OF_FORMAT : CONTENT_OTHER;
}
