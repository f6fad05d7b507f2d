// The bodies of the replies behind the panels, made without any HTTP. docs/routes.md gives their
// formats. Each function appends to `out`, and those that can fail say why.
#ifndef JUDDER_SERVER_PANEL_REPLIES_H
#define JUDDER_SERVER_PANEL_REPLIES_H

#include "analysis/log_search.h"
#include "analysis/series.h"
#include "report/options.h"

enum {
    REPLY_ROW_LIMIT = 50000,
    REPLY_BYTES_LIMIT = 32 << 20, // of rows whose texts may have any length
    REPORT_DEPTH_LIMIT = 64,      // each row of a tree repeats its path
    LOG_PAGE_LIMIT = 10000
};

// What a panel is about. The tracks are all of the form that the reply reads.
typedef struct {
    track_list tracks;
    time_range range; // within [0, TIME_LIMIT]
} panel_scope;

// What `judder report --json` prints.
bool reply_report(query *asking, const panel_scope *scope, report_options options, jd_buffer *out,
                  jd_error *error);
// The zones to which the program gave a colour.
void reply_colors(const catalog *all, jd_buffer *out);
void reply_extreme(query *asking, const panel_scope *scope, const site_set *sites,
                   zone_extreme which, jd_buffer *out);
void reply_histogram(query *asking, const panel_scope *scope, const site_set *sites,
                     jd_buffer *out);

// The registers of some threads, over the frames that overlap the range.
void reply_registers(query *asking, const panel_scope *scope, uint32_t frame_set, jd_buffer *out);
void reply_time_series(query *asking, uint32_t thread, uint32_t site, series_request request,
                       jd_buffer *out);
void reply_value_series(query *asking, uint32_t track, series_request request, jd_buffer *out);

void reply_counters(query *asking, const panel_scope *scope, jd_buffer *out);
void reply_log(query *asking, log_filter filter, jd_buffer *out);
bool reply_sql(query *asking, const char *text, jd_buffer *out, jd_error *error);

#endif
