// What the server answers. A route is a row of the table in routes.c; docs/routes.md lists them.
#ifndef JUDDER_SERVER_ROUTES_H
#define JUDDER_SERVER_ROUTES_H

#include "server/answers.h"
#include "server/embedded.h"

enum {
    HTTP_OK = 200,
    HTTP_SEE_OTHER = 303,
    HTTP_BAD_REQUEST = 400,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_BAD_METHOD = 405,
    HTTP_TOO_LARGE = 413,
    HTTP_SERVER_ERROR = 500,
    HTTP_UNAVAILABLE = 503
};

// It has a `file`, an `answer`, an `answer_pair` or a `tell`.
typedef struct {
    const char *path; // after the token
    const char *type; // of the reply
    const embedded_file *file;
    route_answer *answer; // a query of the trace that the request names
    // The same of two traces, the first and the second that are served.
    bool (*answer_pair)(query *base, query *head, const char *parameters, jd_buffer *body,
                        jd_error *error);
    bool is_slow;    // its work may grow with the trace, so it keeps off the workers of tiles
    bool catches_up; // with a growing trace. Other routes answer from the edition that it made.
    // What concerns no one trace. `traces` is how many are served.
    void (*tell)(size_t traces, jd_buffer *body);
    // Takes the body of a PUT, if the route has those. Returns the status.
    int (*store)(const jd_buffer *body, jd_error *error);
} route;

// NULL if there is none.
const route *find_route(const char *path);

#endif
