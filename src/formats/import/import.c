#include "formats/import/import.h"

#include <errno.h>
#include <string.h>

#include "formats/cut/excerpt.h"
#include "os/files.h"

// The first that recognises an input gets it, so those with a magic number come first.
static const input_format *const formats[] = {
    &wire_format, &ring_format, &perfetto_format, &chrome_format, &ftrace_format, NULL,
};

static void refuse_unknown(input_stream *input, jd_error *error) {
    jd_reader head = bytes_peek(input, 1);
    if (bytes_get_state(input, error) != BYTES_SOUND) return;
    if (!jd_left(&head)) {
        jd_fail(error, "%s is empty", bytes_name(input));
        return;
    }
    jd_buffer known = {0};
    jd_put_format(&known, "a Judder trace");
    for (size_t i = 0; formats[i]; i++)
        jd_put_format(&known, "%s%s", formats[i + 1] ? ", " : " or ", formats[i]->name);
    jd_fail(error, "%s is not %s, to judge by what it has at byte 0", bytes_name(input),
            (const char *)known.items);
    ARRAY_FREE(known);
}

// Takes the file over, and returns it or a mended copy, or -1.
static int without_leaks(int file, const char *name, const import_options *options,
                         jd_error *error) {
    trace *imported = trace_open_file(file, name, (trace_options){0}, error);
    if (!imported) return -1;
    trace *mended = mend_leaks(imported, options->progress, error);
    int result = mended ? file_duplicate(trace_descriptor(mended)) : -1;
    if (mended && result < 0) temporary_failure(error, name, errno);
    if (mended && mended != imported) trace_close(mended);
    trace_close(imported);
    return result;
}

// Returns a .judder file, or -1.
static int run_importer(const input_format *format, input_stream *input,
                        const import_options *options, jd_error *error) {
    int file = temporary_file();
    if (file < 0) {
        temporary_failure(error, bytes_name(input), errno);
        return -1;
    }
    import_job job = {input, options, writer_create(file, (writer_options){0}), 0};
    bool imported = format->import(&job, error);

    jd_error why;
    bytes_state state = bytes_get_state(input, &why);
    if (state == BYTES_FAILED) imported = jd_fail(error, "%s", why.message);
    if (state == BYTES_CUT && imported)
        import_warn(&job, DIAGNOSTIC_DAMAGED, 1, "%s; showing what came before", why.message);
    writer_status closed = writer_close(job.writer, job.duration);
    if (closed.error && imported)
        imported = temporary_failure(error, bytes_name(input), closed.error);
    if (!imported) {
        file_close(file);
        return -1;
    }
    return closed.may_have_leaks ? without_leaks(file, bytes_name(input), options, error) : file;
}

static int find_store(input_stream *input, const import_options *options, jd_error *error) {
    jd_reader head = bytes_peek(input, HEAD_BYTES);
    if (jd_left(&head) && judge_file_header(head, &(uint32_t){0}) != HEADER_FOREIGN) {
        int file = bytes_seekable(input, error);
        return file < 0 ? -1 : file_duplicate(file);
    }
    for (size_t i = 0; jd_left(&head) && formats[i]; i++)
        if (formats[i]->recognises(head)) return run_importer(formats[i], input, options, error);
    refuse_unknown(input, error);
    return -1;
}

trace *import_bytes(input_stream *input, const import_options *options, jd_error *error) {
    int file = find_store(input, options, error);
    if (options->progress) options->progress(NULL, 0, 0);
    return file < 0 ? NULL : trace_open_file(file, bytes_name(input), options->trace, error);
}

trace *import_path(const char *path, const import_options *options, jd_error *error) {
    bool is_stdin = strcmp(path, "-") == 0;
    const char *name = is_stdin ? "stdin" : path;
    int file = is_stdin ? file_duplicate(STANDARD_INPUT) : file_open(path, OPEN_TO_READ);
    file_facts facts = file < 0 ? (file_facts){0} : facts_of_file(file);
    if (!*path) {
        jd_fail(error, "the name of the trace is empty");
    } else if (!facts.exists) {
        jd_fail(error, "cannot open %s: %s", name, strerror(errno));
    } else if (facts.is_directory) {
        jd_fail(error, "%s is a directory, not a trace", name);
    } else if (facts.is_terminal) {
        jd_fail(error, "%s is a terminal; name a file, or pipe a trace in", name);
    } else if (facts.is_regular && !is_stdin &&
               read_file_header(file, &(uint32_t){0}) != HEADER_FOREIGN) {
        return trace_open_file(file, name, options->trace, error);
    } else {
        input_stream *input = bytes_from_file(name, file, options->progress);
        trace *imported = import_bytes(input, options, error);
        bytes_close(input);
        return imported;
    }
    file_close(file);
    return NULL;
}
