// The routes that find hitches and explain them.
#ifndef JUDDER_SERVER_EXPLAIN_ROUTES_H
#define JUDDER_SERVER_EXPLAIN_ROUTES_H

#include "store/query.h"

bool answer_explain(query *asking, const char *parameters, jd_buffer *body, jd_error *error);
bool answer_hitch(query *asking, const char *parameters, jd_buffer *body, jd_error *error);

#endif
