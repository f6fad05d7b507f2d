// What the server answers. A route is a row of the table in routes.c; docs/viewer.md lists them.
#ifndef JUDDER_SERVER_ROUTES_H
#define JUDDER_SERVER_ROUTES_H

#include "server/embedded.h"
#include "store/query.h"

enum {
    HTTP_OK = 200,
    HTTP_BAD_REQUEST = 400,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_BAD_METHOD = 405,
    HTTP_UNAVAILABLE = 503
};

// It has a `file` or an `answer`.
typedef struct {
    const char *path; // after the token
    const char *type; // of the reply
    const embedded_file *file;
    // `parameters` is the query string. Returns false if they are at fault.
    bool (*answer)(query *asking, const char *parameters, jd_buffer *body, jd_error *error);
    bool is_slow; // its work may grow with the trace, so it keeps off the workers of tiles
} route;

// NULL if there is none.
const route *find_route(const char *path);

#endif
