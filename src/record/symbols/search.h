// Finds the files that have the names which a trace lacks, by their build ids, and reads them.
#ifndef JUDDER_RECORD_SYMBOLS_SEARCH_H
#define JUDDER_RECORD_SYMBOLS_SEARCH_H

#include "base/error.h"
#include "record/symbols/better_names.h"

// Each module is also looked for under its own path, and among the system's debug files.
typedef struct {
    const char *const *directories;
    size_t directory_count;
    bool asks_servers; // those of DEBUGINFOD_URLS
    void (*warn)(const char *message);
    void (*progress)(const char *activity, uint64_t done, uint64_t total);
} search_options;

typedef enum {
    SEARCH_COMPLETE, // the trace lacks nothing, so nothing was looked for
    SEARCH_FOUND,
    SEARCH_STRIPPED, // the file that was found has no symbols either
    SEARCH_NOT_FOUND,
    SEARCH_OTHER_BUILD, // a file has its name, but not its build id
    SEARCH_NO_BUILD_ID,
    SEARCH_NEEDS_CODE, // the trace has offsets, which a debug file alone cannot place
    SEARCH_UNREADABLE
} search_outcome;

// It owns its texts.
typedef struct {
    char *path, *build_id;
    search_outcome outcome;
    char *file; // that was found, or NULL
    uint64_t addresses, improved, nameless;
} module_report;

typedef ARRAY(module_report) module_report_array;

// Adds a report for each module that has a file. Fails if a directory cannot be read, or if the
// library that asks servers is needed and missing.
bool search_for_names(const catalog *all, const search_options *options, better_names *names,
                      module_report_array *reports, jd_error *error);
void module_reports_free(module_report_array *reports);

#endif
