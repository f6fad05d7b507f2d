// The routes of fences, for the table in routes.c. docs/gpu.md gives their formats.
#ifndef JUDDER_SERVER_FENCE_ROUTES_H
#define JUDDER_SERVER_FENCE_ROUTES_H

#include "store/query.h"

bool answer_fences(query *asking, const char *parameters, jd_buffer *body, jd_error *error);
bool answer_arrows(query *asking, const char *parameters, jd_buffer *body, jd_error *error);

#endif
