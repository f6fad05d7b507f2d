// The answers of the panels' routes, for the table in routes.c. Each reads its parameters, and
// leaves the body to panel_replies.h.
#ifndef JUDDER_SERVER_PANEL_ROUTES_H
#define JUDDER_SERVER_PANEL_ROUTES_H

#include "store/query.h"

typedef bool panel_answer(query *asking, const char *parameters, jd_buffer *body, jd_error *error);

panel_answer answer_report, answer_colors, answer_extreme, answer_histogram, answer_registers,
    answer_series, answer_counters, answer_frequency, answer_log, answer_sql;

#endif
