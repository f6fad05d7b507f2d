#include "server/parameters.h"

#include <civetweb.h>
#include <inttypes.h>
#include <string.h>

#include "base/units.h"

enum { PARAMETER_ABSENT = -1 }; // from mg_get_var()

int get_text(const char *parameters, const char *name, char *out, size_t size) {
    return mg_get_var(parameters, strlen(parameters), name, out, size);
}

bool has_parameter(const char *parameters, const char *name) {
    char text[1];
    return get_text(parameters, name, text, sizeof text) != PARAMETER_ABSENT;
}

bool get_number(const char *parameters, const char *name, int64_t least, int64_t most,
                int64_t *number, jd_error *error) {
    char text[UNIT_TEXT_SIZE];
    uint64_t value = 0;
    bool is_valid = get_text(parameters, name, text, sizeof text) > 0 &&
                    jd_parse_count(text, (uint64_t)most, &value) && (int64_t)value >= least;
    *number = (int64_t)value;
    return is_valid || jd_fail(error, "'%s' must be a whole number from %" PRId64 " to %" PRId64,
                               name, least, most);
}

bool get_optional_number(const char *parameters, const char *name, uint32_t most, uint32_t *number,
                         jd_error *error) {
    int64_t value = 0;
    bool is_valid =
        !has_parameter(parameters, name) || get_number(parameters, name, 0, most, &value, error);
    *number = (uint32_t)value;
    return is_valid;
}

bool get_track(const char *parameters, const char *name, uint32_t *track, jd_error *error) {
    int64_t id;
    bool is_valid = get_number(parameters, name, 1, TRACK_LIMIT, &id, error);
    *track = (uint32_t)id;
    return is_valid;
}

bool get_window(const char *parameters, time_range *window, jd_error *error) {
    return get_number(parameters, "from", 0, TIME_LIMIT - 1, &window->from, error) &&
           get_number(parameters, "to", window->from + 1, TIME_LIMIT, &window->to, error);
}

bool get_optional_window(const char *parameters, time_range *window, jd_error *error) {
    *window = (time_range){0, TIME_LIMIT};
    return !(has_parameter(parameters, "from") || has_parameter(parameters, "to")) ||
           get_window(parameters, window, error);
}

bool get_frame_set(const char *parameters, const catalog *all, uint32_t *set, jd_error *error) {
    return get_track(parameters, "frame_track", set, error) &&
           (catalog_get_track(all, *set)->kind == TRACK_FRAMES ||
            jd_fail(error, "there is no track %u that holds frames", *set));
}

char *copy_parameter(const char *parameters, const char *name) {
    size_t size = strlen(parameters) + 1; // decoding only shortens
    char *text = jd_alloc_uncleared(size);
    if (get_text(parameters, name, text, size) >= 0) return text;
    free(text);
    return NULL;
}

bool get_choice(const char *parameters, const char *name, const char *choices, int *index,
                jd_error *error) {
    *index = 0;
    if (!has_parameter(parameters, name)) return true;
    char text[UNIT_TEXT_SIZE];
    int length = get_text(parameters, name, text, sizeof text);
    for (const char *word = choices; word; (*index)++) {
        size_t size = strcspn(word, "|");
        if (length == (int)size && memcmp(word, text, size) == 0) return true;
        word = word[size] ? word + size + 1 : NULL;
    }
    return jd_fail(error, "'%s' must be one of %s", name, choices);
}

bool get_level(const char *parameters, int *level, jd_error *error) {
    return get_choice(parameters, "level", "debug|info|warning|error", level, error);
}
