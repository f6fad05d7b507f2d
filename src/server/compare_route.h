// The route behind the page's comparison of two traces. docs/ci.md gives its format.
#ifndef JUDDER_SERVER_COMPARE_ROUTE_H
#define JUDDER_SERVER_COMPARE_ROUTE_H

#include "store/query.h"

// What `judder compare --json` prints.
bool answer_compare(query *base, query *head, const char *parameters, jd_buffer *body,
                    jd_error *error);

#endif
