#include "table/answer.h"

#include <string.h>

#include "base/strings.h"
#include "base/units.h"

void *default_options(const answer *which) {
    void *options = jd_alloc(1, which->options_size + 1);
    if (which->options_size) memcpy(options, which->defaults, which->options_size);
    return options;
}

void put_object(const question *asked, const char *key, const table_view *view, const void *row) {
    if (!row) {
        jd_put_value(asked->out, key, NULL_CELL);
        return;
    }
    jd_begin_object(asked->out, key);
    put_record(asked->asking, asked->out, view, row);
    jd_end(asked->out);
}

bool refuse_frameless(const trace *file, jd_error *error) {
    return jd_fail(error,
                   "%s has no frames. A program that presents none marks them with JUDDER_FRAME(), "
                   "or is recorded with --frames-at FUNCTION; for another tool's trace, "
                   "--frames-from names the zone that starts one",
                   trace_path(file));
}

bool has_room(const question *asked) {
    const jd_printer *printer = asked->out->printer;
    return printer->delivered + printer->length < REPLY_BYTES_LIMIT;
}

bool parse_track_list(const catalog *all, const char *text, track_list *out, jd_error *error) {
    char *copy = jd_copy_text(text);
    bool is_valid = true;
    for (char *rest = *copy ? copy : NULL; is_valid && rest;) {
        uint64_t id = 0;
        is_valid = jd_parse_count(jd_take_field(&rest, ','), TRACK_LIMIT, &id) && id &&
                   id < catalog_end(all, TABLE_TRACKS);
        ARRAY_PUSH(*out, (uint32_t)id);
    }
    free(copy);
    if (is_valid) return true;
    ARRAY_FREE(*out);
    return jd_fail(error, "'tracks' must be ids of tracks with commas between them");
}

bool is_zone_kind(track_kind kind) { return track_kinds[kind].form == FORM_ZONES; }

bool is_marked_kind(track_kind kind) { return track_kinds[kind].is_marked; }

bool is_thread_kind(track_kind kind) { return kind == TRACK_THREAD; }

bool is_public_zone_kind(track_kind kind) {
    return track_kinds[kind].is_public && track_kinds[kind].form == FORM_ZONES;
}
