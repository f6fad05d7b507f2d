// Puts the query string of a request to an answer.
#ifndef JUDDER_SERVER_REQUEST_H
#define JUDDER_SERVER_REQUEST_H

#include "table/answer.h"

// One parameter, by its name as a flag. A `most` of 0 is no limit.
bool read_count(const char *query_string, const char *name, int64_t most, optional_number *count,
                jd_error *error);

// Appends the reply to `body`. `second` is NULL unless the answer needs two traces. Returns false
// if the request is at fault.
bool answer_request(const answer *which, query *asking, query *second, const char *query_string,
                    jd_buffer *body, jd_error *error);

#endif
