// What the server answers. A route is one of a feature's, or a row in routes.c.
#ifndef JUDDER_SERVER_ROUTES_H
#define JUDDER_SERVER_ROUTES_H

#include "server/embedded.h"
#include "table/answer.h"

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

// It has a `file`, an `answer` or a `tell`.
typedef struct {
    const char *path; // after the token
    const char *type; // of the reply
    const embedded_file *file;
    const answer *answer; // to a query of the trace that the request names
    // What concerns no one trace. `traces` is how many are served.
    void (*tell)(size_t traces, jd_buffer *body);
    // Takes the body of a PUT, if the route has those. Returns the status.
    int (*store)(const jd_buffer *body, jd_error *error);
} route;

// Returns false if there is none.
bool find_route(const char *path, route *found);

#endif
