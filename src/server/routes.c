#include "server/routes.h"

#include <string.h>

#include "server/settings.h"
#include "table/feature.h"

static void tell_traces(size_t traces, jd_buffer *body) {
    jd_put_format(body, "{\"count\": %zu}\n", traces);
}

static void tell_settings(size_t traces, jd_buffer *body) {
    (void)traces;
    settings_load(body);
}

static int store_settings(const jd_buffer *body, jd_error *error) {
    if (settings_look_sound(body)) return settings_save(body, error) ? HTTP_OK : HTTP_SERVER_ERROR;
    jd_fail(error, "the settings must be a JSON object of at most %d bytes", SETTINGS_SIZE_LIMIT);
    return HTTP_BAD_REQUEST;
}

static const route own_routes[] = {
    {"", "text/html; charset=utf-8", .file = &embedded_index_html},
    {"icon.svg", "image/svg+xml", .file = &embedded_icon_svg},
    {"viewer.css", "text/css; charset=utf-8", .file = &embedded_viewer_css},
    {"viewer.js", "text/javascript; charset=utf-8", .file = &embedded_viewer_js},
    {"api/traces", "application/json", .tell = tell_traces},
    {"api/settings", "application/json", .tell = tell_settings, .store = store_settings},
};

bool find_route(const char *path, route *found) {
    for (size_t i = 0; i < COUNT_OF(own_routes); i++) {
        *found = own_routes[i];
        if (strcmp(found->path, path) == 0) return true;
    }
    if (strncmp(path, "api/", 4) != 0) return false;
    const answer *each;
    for (size_t i = 0; (each = nth_route(i)); i++) {
        if (strcmp(each->name, path + 4) != 0) continue;
        const char *type = each->is_binary ? "application/octet-stream" : "application/json";
        *found = (route){path, type, .answer = each};
        return true;
    }
    return false;
}
