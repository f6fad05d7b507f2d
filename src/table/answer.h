// An answer: what a command prints, or a route replies. It gets a question, and writes values and
// tables to a sink. It knows neither who asks nor in which format.
#ifndef JUDDER_TABLE_ANSWER_H
#define JUDDER_TABLE_ANSWER_H

#include "base/flags.h"
#include "table/scan.h"

typedef struct {
    query *asking;
    const catalog *all;
    jd_sink *out;
    const void *options; // of the answer's own parameters

    // The command line and the server each have their own way to give these.
    time_range range;
    optional_number frame; // the number of the frame that the range is, if it was given so
    uint32_t frame_set;    // 0 if the trace has no frames
    bool is_set_chosen;    // and not the default
    track_list tracks;     // in order of id

    // Only the command line has these.
    const char *process; // the name or pid that was chosen, or NULL
    const char *operand; // the word after the trace, if the answer takes one

    // Only the server has these.
    query *second;    // of the other trace, if the answer needs two
    jd_buffer *bytes; // takes the place of the sink, if the answer is binary
} question;

enum { MOST_EXAMPLES = 4 };

typedef struct {
    const char *purpose;
    const char *words; // after "judder NAME"
} command_example;

typedef struct {
    const char *name; // of the command, or of the route after "api/"
    // Returns false if the question is at fault, or the trace cannot answer it.
    bool (*give)(const question *asked, jd_error *error);

    // A route has them without the dashes, and with underscores for those inside.
    const flag *parameters;
    const void *defaults;
    size_t options_size;
    // Refuses combinations, before any trace is opened. May be NULL.
    bool (*check)(const void *options, jd_error *error);
    bool takes_range;
    // The kinds of track that may be chosen, or NULL; and if it is fewer, those chosen by default.
    bool (*suits)(track_kind kind);
    bool (*suits_by_default)(track_kind kind);

    // Of a command.
    const char *purpose;
    const char *operand; // the name of a word that follows the trace, or NULL
    const char *details; // a paragraph
    command_example examples[MOST_EXAMPLES + 1]; // up to a zeroed one
    bool takes_process, offers_verify;

    // Of a route.
    bool is_binary, needs_two_traces;
    bool is_slow;    // its work may grow with the trace, so it keeps off the workers of tiles
    bool catches_up; // with a growing trace. Other routes answer from the edition that it made.
} answer;

// For the definition of an answer. The rest initialises the options.
#define PARAMETERS(flags, type, ...)                                                               \
    .parameters = (flags), .options_size = sizeof(type), .defaults = &(const type) { __VA_ARGS__ }

// A copy of the defaults, which the caller frees.
void *default_options(const answer *which);

#define PUT_ARRAY(asked, key, view, array)                                                         \
    put_table((asked)->asking, (asked)->out, key, view, (array).items, (array).count,              \
              sizeof *(array).items)
// A reply that is one object, or null if `row` is NULL.
void put_object(const question *asked, const char *key, const table_view *view, const void *row);

// Fails, for an answer that has to look into a frame of a trace that has none.
bool refuse_frameless(const trace *file, jd_error *error);

enum {
    REPLY_ROW_LIMIT = 50000,
    REPLY_BYTES_LIMIT = 32 << 20, // of rows whose texts may have any length
    REPLY_DEPTH_LIMIT = 64        // each row of a tree repeats its path
};

// Whether the reply so far is within REPLY_BYTES_LIMIT.
bool has_room(const question *asked);

// Adds ids that have commas between them. Each is below the end of the catalog's tracks.
bool parse_track_list(const catalog *all, const char *text, track_list *out, jd_error *error);

// For `suits`, and for what a table reads.
bool is_thread_kind(track_kind kind);
bool is_marked_kind(track_kind kind); // threads and fibers
bool is_zone_kind(track_kind kind);
bool is_public_zone_kind(track_kind kind);

#endif
