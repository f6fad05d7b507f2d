// Writes a trace for other tools. A format is a function, and a row in export.c.
#ifndef JUDDER_FORMATS_EXPORT_EXPORT_H
#define JUDDER_FORMATS_EXPORT_EXPORT_H

#include "analysis/range.h"
#include "base/printer.h"
#include "formats/export/destination.h"
#include "formats/import/input_stream.h"
#include "formats/text.h"

typedef struct {
    query *asking;
    destination *out;
    const track_list *tracks; // for a format that holds zones alone
    bool is_excerpt;          // the zones that are unfinished at its end were clipped there
    progress_function *progress;
} export_job;

typedef struct {
    const char *name;
    const char *extensions[5]; // up to a NULL
    bool holds_zones_alone;
    // It need not check whether a write failed.
    bool (*write)(const export_job *job, jd_error *error);
    // Whether a file that starts like this is one that `write` made.
    bool (*recognises)(text_view head);
} export_format;

// Whether Chrome JSON and Perfetto get the tracks of a kind.
static inline bool is_exported(uint32_t kind) {
    return track_kinds[kind].is_public || kind == TRACK_FRAMES;
}

// In the order of `export_formats`.
#define EXPORT_FORMAT_NAMES "judder|json|perfetto|folded|csv"
extern const export_format export_formats[];

// By the extension of a path, which ".gz" may follow. NULL if there is none.
const export_format *format_for_path(const char *path);
bool is_gzip_path(const char *path);

bool export_chrome(const export_job *job, jd_error *error);
bool export_perfetto(const export_job *job, jd_error *error);
bool export_folded(const export_job *job, jd_error *error);
bool export_csv(const export_job *job, jd_error *error);

// ---- exported.c

typedef enum { CONTENT_NONE, CONTENT_OF_FORMAT, CONTENT_OTHER } file_content;

// What would be lost by replacing the file at `path`, compressed or not.
file_content judge_content(const char *path, const export_format *format);

bool is_judder_export(text_view head);
bool is_chrome_export(text_view head);
bool is_perfetto_export(text_view head);
bool is_folded_export(text_view head);
bool is_csv_export(text_view head);

#endif
