// The answers that routes.c does not have itself, for its table.
#ifndef JUDDER_SERVER_ANSWERS_H
#define JUDDER_SERVER_ANSWERS_H

#include "store/query.h"

// `parameters` is the query string. Returns false if they are at fault.
typedef bool route_answer(query *asking, const char *parameters, jd_buffer *body, jd_error *error);

route_answer answer_explain, answer_hitch, answer_hitches, answer_fences, answer_arrows,
    answer_frequency;
// Those of panel_routes.c leave the body to panel_replies.h.
route_answer answer_report, answer_colors, answer_extreme, answer_histogram, answer_registers,
    answer_series, answer_counters, answer_log, answer_sql;

// What `judder compare --json` prints.
bool answer_compare(query *base, query *head, const char *parameters, jd_buffer *body,
                    jd_error *error);

#endif
