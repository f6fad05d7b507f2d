#include "server/server.h"

#include <civetweb.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "base/strings.h"
#include "os/processes.h"
#include "os/threads.h"
#include "server/request.h"
#include "server/routes.h"
#include "server/settings.h"
#include "server/sockets.h"
#include "server/workers.h"
#include "sql/statement.h"

enum { TOKEN_BYTES = 16, PREFIX_LENGTH = 2 * TOKEN_BYTES + 2 };
enum { URL_SIZE = PREFIX_LENGTH + sizeof "http://127.0.0.1:65535" };
enum { SQL_MEGABYTES = 1024 };

struct server {
    trace_feed *const *feeds;
    size_t file_count;
    worker_pool *workers, *slow_workers;
    struct mg_context *http;
    _Atomic uint16_t port;                // known only once requests can come
    char prefix[PREFIX_LENGTH + 1];       // "/TOKEN/"
    char opening_path[PREFIX_LENGTH + 1]; // likewise, with a token of its own
    char url[URL_SIZE], opening_url[URL_SIZE];
    atomic_bool stopping;
    os_mutex lock; // over `requests`
    os_condition request_ended;
    size_t requests; // those that are querying or storing
};

// A request that begins after the server has stopped sees `stopping`, and touches nothing.
static void begin_request(server *self) {
    mutex_lock(&self->lock);
    self->requests++;
    mutex_unlock(&self->lock);
}

static void end_request(server *self) {
    mutex_lock(&self->lock);
    self->requests--;
    condition_wake_all(&self->request_ended);
    mutex_unlock(&self->lock);
}

// ---- Guards

// Any port will do, so that a tunnel may have another at its near end.
static bool names_loopback(const char *host) {
    static const char *const names[] = {"127.0.0.1", "localhost", "[::1]"};
    for (size_t i = 0; host && i < COUNT_OF(names); i++) {
        if (strncmp(host, names[i], strlen(names[i])) != 0) continue;
        const char *rest = host + strlen(names[i]);
        if (*rest == ':') rest += 1 + strspn(rest + 1, "0123456789");
        return !*rest;
    }
    return false;
}

static bool is_same_origin(const char *origin, const char *host) {
    static const char scheme[] = "http://";
    return strncmp(origin, scheme, strlen(scheme)) == 0 &&
           strcmp(origin + strlen(scheme), host) == 0;
}

// Takes the same time wherever the first wrong character is.
static bool has_token(const char *prefix, const char *path) {
    if (!path || jd_length_upto(path, PREFIX_LENGTH) < PREFIX_LENGTH) return false;
    int difference = 0;
    for (size_t i = 0; i < PREFIX_LENGTH; i++) difference |= path[i] ^ prefix[i];
    return difference == 0;
}

// Why a request is forbidden, or NULL.
static const char *objection_to(const server *self, const struct mg_connection *connection) {
    const char *host = mg_get_header(connection, "Host");
    const char *origin = mg_get_header(connection, "Origin");
    if (!names_loopback(host)) return "this server answers only as 127.0.0.1 or localhost";
    if (origin && !is_same_origin(origin, host)) return "this server answers only its own page";
    const struct mg_request_info *request = mg_get_request_info(connection);
    if (has_token(self->opening_path, request->local_uri))
        return peer_is_another_user(self->port, request->remote_addr,
                                    (uint16_t)request->remote_port)
                   ? "this link is for the user who started judder; open the URL that it printed"
                   : NULL;
    if (!has_token(self->prefix, request->local_uri))
        return "the token is missing or wrong; open the whole URL that 'judder view' printed";
    return NULL;
}

// ---- Queries

typedef struct {
    server *owner;
    const route *way;
    uint32_t trace_index;
    const char *parameters;
    const struct mg_request_info *request;

    bool answered;
    jd_buffer body;
    jd_error error;
} route_call;

static void run_call(void *context, const cancellation *asker) {
    route_call *call = context;
    const answer *which = call->way->answer;
    trace *file = feed_take(call->owner->feeds[which->needs_two_traces ? 0 : call->trace_index]);
    trace *second = which->needs_two_traces ? feed_take(call->owner->feeds[1]) : NULL;
    query asking = query_start(file, asker), head = query_start(second ? second : file, asker);
    call->answered = answer_request(which, &asking, second ? &head : NULL, call->parameters,
                                    &call->body, &call->error);
    query_end(&head);
    query_end(&asking);
    if (second) trace_close(second);
    trace_close(file);
}

static bool is_abandoned(void *context) {
    const route_call *call = context;
    return call->owner->stopping || peer_has_left(call->owner->port, call->request->remote_addr,
                                                  (uint16_t)call->request->remote_port);
}

// ---- Growing traces

static void advance(void *context, const cancellation *asker) {
    (void)asker;
    const route_call *call = context;
    feed_advance(call->owner->feeds[call->trace_index]);
}

// Brings the trace up to date. With the parameter `after`, waits a while for a later edition.
static bool catch_up(route_call *call) {
    enum { LOOK_EVERY_NS = 4000000, LONGEST_WAIT_NS = 1000000000 };
    optional_number known;
    if (!read_count(call->parameters, "--after", UINT32_MAX, &known, &call->error)) return false;
    trace_feed *feed = call->owner->feeds[call->trace_index];
    int64_t patience = known.given ? LONGEST_WAIT_NS : 0;
    for (int64_t deadline = jd_monotonic_ns() + patience;;) {
        if (feed_has_news(feed))
            workers_run(call->owner->workers, (job){advance, is_abandoned, call});
        trace *newest = feed_take(feed);
        trace_facts facts = trace_get_facts(newest);
        trace_close(newest);
        if (!facts.is_growing || facts.edition != known.value || call->owner->stopping ||
            jd_monotonic_ns() >= deadline)
            return true;
        sleep_for(LOOK_EVERY_NS);
    }
}

// ---- Requests

static int send_reply(struct mg_connection *connection, int status, const char *type,
                      const void *body, size_t size) {
    const char *other_methods = mg_get_user_connection_data(connection);
    // A refused request may have a body, which must not be taken for the next request.
    if (status != HTTP_OK) mg_disable_connection_keep_alive(connection);
    mg_printf(connection,
              "HTTP/1.1 %d %s\r\n"
              "Content-Type: %s\r\n"
              "Content-Length: %zu\r\n"
              "%s"
              "Allow: GET, HEAD%s\r\n"
              "Cache-Control: no-store\r\n"
              "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; "
              "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
              "frame-ancestors 'none'\r\n"
              "Cross-Origin-Resource-Policy: same-origin\r\n"
              "Referrer-Policy: no-referrer\r\n"
              "X-Content-Type-Options: nosniff\r\n\r\n",
              status, mg_get_response_code_text(connection, status), type, size,
              status == HTTP_OK ? "" : "Connection: close\r\n", other_methods ? other_methods : "");
    if (strcmp(mg_get_request_info(connection)->request_method, "HEAD") != 0)
        mg_write(connection, body, size);
    return status;
}

static int send_refusal(struct mg_connection *connection, int status, const char *reason) {
    return send_reply(connection, status, "text/plain; charset=utf-8", reason, strlen(reason));
}

// The location is relative, so it holds through a tunnel too.
static int send_to_page(const server *self, struct mg_connection *connection) {
    mg_disable_connection_keep_alive(connection);
    mg_printf(connection,
              "HTTP/1.1 %d See Other\r\n"
              "Location: %s\r\n"
              "Content-Length: 0\r\n"
              "Connection: close\r\n"
              "Cache-Control: no-store\r\n\r\n",
              HTTP_SEE_OTHER, self->prefix);
    return HTTP_SEE_OTHER;
}

static int run_query(route_call *call) {
    server *self = call->owner;
    const answer *which = call->way->answer;
    optional_number index;
    if (self->stopping) return HTTP_UNAVAILABLE;
    if (!read_count(call->parameters, "--trace", 0, &index, &call->error)) return HTTP_BAD_REQUEST;
    if ((uint64_t)index.value >= self->file_count) {
        jd_fail(&call->error, "'trace' must be below %zu", self->file_count);
        return HTTP_BAD_REQUEST;
    }
    call->trace_index = (uint32_t)index.value;
    if (which->catches_up && !catch_up(call)) return HTTP_BAD_REQUEST;
    worker_pool *workers = which->is_slow ? self->slow_workers : self->workers;
    if (!workers_run(workers, (job){run_call, is_abandoned, call})) return HTTP_UNAVAILABLE;
    return call->answered ? HTTP_OK : HTTP_BAD_REQUEST;
}

static int answer_query(server *self, struct mg_connection *connection, const route *way) {
    const struct mg_request_info *request = mg_get_request_info(connection);
    route_call call = {.owner = self,
                       .way = way,
                       .parameters = request->query_string ? request->query_string : "",
                       .request = request};
    begin_request(self);
    int status = run_query(&call);
    end_request(self);
    if (status == HTTP_OK)
        send_reply(connection, status, way->type, call.body.items, call.body.count);
    else if (status == HTTP_UNAVAILABLE)
        send_refusal(connection, status, "the query was cancelled");
    else send_refusal(connection, status, call.error.message);
    ARRAY_FREE(call.body);
    return status;
}

static int answer_get(server *self, struct mg_connection *connection, const route *way) {
    if (way->answer && way->answer->needs_two_traces && self->file_count < 2)
        return send_refusal(connection, HTTP_BAD_REQUEST, "this route needs two traces");
    if (way->answer) return answer_query(self, connection, way);
    if (way->file)
        return send_reply(connection, HTTP_OK, way->type, way->file->bytes, way->file->size);
    jd_buffer body = {0};
    way->tell(self->file_count, &body);
    send_reply(connection, HTTP_OK, way->type, body.items, body.count);
    ARRAY_FREE(body);
    return HTTP_OK;
}

static int store_body(server *self, const route *way, jd_buffer *body, jd_error *error) {
    begin_request(self);
    int status = HTTP_UNAVAILABLE;
    if (self->stopping) jd_fail(error, "the server is stopping");
    else status = way->store(body, error);
    end_request(self);
    return status;
}

static int answer_put(server *self, struct mg_connection *connection, const route *way) {
    long long size = mg_get_request_info(connection)->content_length;
    if (size > SETTINGS_SIZE_LIMIT)
        return send_refusal(connection, HTTP_TOO_LARGE, "the body is too large");
    if (size <= 0)
        return send_refusal(connection, HTTP_BAD_REQUEST, "a body and its length are needed");

    jd_buffer body = {0};
    ARRAY_COVER(body, (size_t)size - 1);
    jd_error error = {"the body is cut short"};
    int status = mg_read(connection, body.items, body.count) == size
                     ? store_body(self, way, &body, &error)
                     : HTTP_BAD_REQUEST;
    ARRAY_FREE(body);
    return status == HTTP_OK ? send_reply(connection, status, way->type, "{}", 2)
                             : send_refusal(connection, status, error.message);
}

// It never returns 0, so no request reaches civetweb's own handling of files and scripts.
static int take_request(struct mg_connection *connection) {
    const struct mg_request_info *request = mg_get_request_info(connection);
    server *self = request->user_data;
    mg_set_user_connection_data(connection, NULL);
    const char *objection = objection_to(self, connection);
    if (objection) return send_refusal(connection, HTTP_FORBIDDEN, objection);
    if (!has_token(self->prefix, request->local_uri)) return send_to_page(self, connection);
    route way;
    if (!find_route(request->local_uri + PREFIX_LENGTH, &way))
        return send_refusal(connection, HTTP_NOT_FOUND, "there is no such route");
    mg_set_user_connection_data(connection, way.store ? ", PUT" : ""); // for the Allow header

    const char *method = request->request_method;
    if (strcmp(method, "GET") == 0 || strcmp(method, "HEAD") == 0)
        return answer_get(self, connection, &way);
    if (strcmp(method, "PUT") == 0 && way.store) return answer_put(self, connection, &way);
    return send_refusal(connection, HTTP_BAD_METHOD, "this route does not answer that method");
}

// ---- Starting and stopping

static bool choose_token(char prefix[PREFIX_LENGTH + 1], jd_error *error) {
    uint8_t token[TOKEN_BYTES];
    if (!get_random_bytes(token, sizeof token))
        return jd_fail(error, "cannot get a random token: %s", strerror(errno));
    for (size_t i = 0; i < TOKEN_BYTES; i++) snprintf(&prefix[1 + 2 * i], 3, "%02x", token[i]);
    prefix[0] = prefix[PREFIX_LENGTH - 1] = '/';
    return true;
}

static bool start_listening(server *self, uint16_t port, jd_error *error) {
    char address[sizeof "127.0.0.1:65535"];
    snprintf(address, sizeof address, "127.0.0.1:%u", port);
    // clang-format off
    const char *options[] = {
        "listening_ports", address,
        "num_threads", "32", // an open connection holds one, and a browser opens up to six
        "enable_keep_alive", "yes",
        "tcp_nodelay", "1",
        "max_request_size", "131072", // a list of 16,000 tracks fits, whatever their ids
        "request_timeout_ms", "5000",
        NULL,
    };
    // clang-format on
    self->http = mg_start(&(struct mg_callbacks){.begin_request = take_request}, self, options);
    if (!self->http) {
        int cause = why_cannot_bind(port);
        if (!cause) return jd_fail(error, "cannot start a server on %s", address);
        return jd_fail(error, "cannot listen on %s: %s; choose another --port, or leave it out",
                       address, strerror(cause));
    }
    struct mg_server_port bound = {0};
    mg_get_server_ports(self->http, 1, &bound);
    self->port = (uint16_t)bound.port;
    snprintf(self->url, sizeof self->url, "http://127.0.0.1:%u%s", (uint16_t)bound.port,
             self->prefix);
    snprintf(self->opening_url, sizeof self->opening_url, "http://127.0.0.1:%u%s",
             (uint16_t)bound.port, self->opening_path);
    return true;
}

server *server_start(trace_feed *const *feeds, size_t count, uint16_t port, jd_error *error) {
    server *self = jd_alloc(1, sizeof *self);
    self->feeds = feeds;
    self->file_count = count;
    mutex_init(&self->lock);
    condition_init(&self->request_ended);
    mg_init_library(0);
    self->workers = workers_start(error);
    self->slow_workers = self->workers ? workers_start(error) : NULL;
    sql_limit_memory(SQL_MEGABYTES);
    if (self->slow_workers && choose_token(self->prefix, error) &&
        choose_token(self->opening_path, error) && start_listening(self, port, error))
        return self;
    if (self->workers) workers_stop(self->workers);
    if (self->slow_workers) workers_stop(self->slow_workers);
    mg_exit_library();
    free(self);
    return NULL;
}

const char *server_url(const server *running) { return running->url; }

const char *server_opening_url(const server *running) { return running->opening_url; }

// mg_stop() would wait up to two seconds for civetweb's threads to notice. Once no request can
// reach the feeds, they do no harm.
void server_stop(server *running) {
    running->stopping = true;
    mutex_lock(&running->lock);
    while (running->requests) condition_wait(&running->request_ended, &running->lock);
    mutex_unlock(&running->lock);
    workers_stop(running->workers);
    workers_stop(running->slow_workers);
}
