// Gathers the collectors into a report.
#ifndef JUDDER_CLIENT_STATISTICS_STATISTICS_H
#define JUDDER_CLIENT_STATISTICS_STATISTICS_H

#include "report/report.h"

typedef struct {
    report rows;
    bool has_ever_run;
} statistics;

// The caller frees `rows` either way.
bool jd_statistics_gather(statistics *out, const report_options *options, jd_error *error);

#endif
