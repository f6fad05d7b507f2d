// What every importer may call on its job.
#include "formats/import/import.h"

#include <stdarg.h>

void import_warn(import_job *job, diagnostic_kind kind, uint64_t count, const char *format, ...) {
    jd_error text;
    va_list arguments;
    va_start(arguments, format);
    jd_fail_va(&text, format, arguments);
    va_end(arguments);
    catalog_diagnose(writer_catalog(job->writer), kind, count, "%s", text.message);
    if (job->options->warn) job->options->warn(text.message);
}
