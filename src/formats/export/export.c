#include "formats/export/export.h"

#include <errno.h>
#include <string.h>

#include "formats/cut/excerpt.h"
#include "os/files.h"
#include "os/text.h"

static bool copy_file(trace *file, destination *out, jd_error *error) {
    enum { STEP = 1 << 20 };
    uint8_t *bytes = jd_alloc_uncleared(STEP);
    uint64_t size = trace_get_facts(file).file_size, done = 0;
    for (size_t got;
         (got = read_at(trace_descriptor(file), bytes, LESSER(STEP, size - done), done));
         done += got)
        destination_write(out, bytes, got);
    if (done < size)
        jd_fail(error, "cannot read %s: %s", trace_path(file), strerror(errno ? errno : EIO));
    free(bytes);
    return done == size;
}

// A file that is cut or damaged is written anew, so that it need not be repaired at each opening.
static bool export_judder(const export_job *job, jd_error *error) {
    trace *file = job->asking->file;
    diagnostic_array found = {0};
    size_t recorded = trace_diagnostics(file, &found);
    bool is_sound = recorded == found.count;
    ARRAY_FREE(found);
    if (is_sound) return copy_file(file, job->out, error);
    trace *mended =
        make_excerpt(file, (excerpt_options){.range = ALL_TIME, .progress = job->progress}, error);
    bool is_written = mended && copy_file(mended, job->out, error);
    if (mended) trace_close(mended);
    return is_written;
}

const export_format export_formats[] = {
    {"judder", {".judder"}, false, export_judder, is_judder_export},
    {"json", {".json"}, false, export_chrome, is_chrome_export},
    {"perfetto",
     {".pftrace", ".perfetto-trace", ".perfetto", ".pb"},
     false,
     export_perfetto,
     is_perfetto_export},
    {"folded", {".folded", ".collapsed"}, true, export_folded, is_folded_export},
    {"csv", {".csv"}, true, export_csv, is_csv_export},
};

static bool ends_with(const char *text, size_t size, const char *end) {
    return size >= strlen(end) &&
           equal_in_any_ascii_case(text + size - strlen(end), end, strlen(end));
}

bool is_gzip_path(const char *path) { return ends_with(path, strlen(path), ".gz"); }

const export_format *format_for_path(const char *path) {
    size_t size = strlen(path) - (is_gzip_path(path) ? strlen(".gz") : 0);
    for (size_t i = 0; i < COUNT_OF(export_formats); i++)
        for (const char *const *extension = export_formats[i].extensions; *extension; extension++)
            if (ends_with(path, size, *extension)) return &export_formats[i];
    return NULL;
}
