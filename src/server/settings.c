#include "server/settings.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "os/files.h"

#define SETTINGS_NAME "viewer.json"

bool settings_look_sound(const jd_buffer *text) {
    size_t end = text->count;
    while (end && isspace(text->items[end - 1])) end--;
    return end >= 2 && text->count <= SETTINGS_SIZE_LIMIT && text->items[0] == '{' &&
           text->items[end - 1] == '}';
}

// An editor may have put a byte order mark or blank lines in front.
static void trim_start(jd_buffer *text) {
    size_t start = text->count >= 3 && memcmp(text->items, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    while (start < text->count && isspace(text->items[start])) start++;
    text->count -= start;
    memmove(text->items, text->items + start, text->count);
}

void settings_load(jd_buffer *text) {
    char path[PATH_SIZE];
    FILE *file = find_settings_path(SETTINGS_NAME, path) ? file_open_stream(path) : NULL;
    if (file) {
        ARRAY_RESERVE(*text, SETTINGS_SIZE_LIMIT + 1);
        text->count = fread(text->items, 1, SETTINGS_SIZE_LIMIT + 1, file);
        fclose(file);
        trim_start(text);
    }
    if (settings_look_sound(text)) return;
    text->count = 0;
    jd_put_bytes(text, "{}", 2);
}

bool settings_save(const jd_buffer *text, jd_error *error) {
    char path[PATH_SIZE];
    if (!find_settings_path(SETTINGS_NAME, path))
        return jd_fail(error, "there is no place for the settings; set XDG_CONFIG_HOME or HOME");
    int failure = file_save(path, text->items, text->count);
    return !failure || jd_fail(error, "cannot write %s: %s", path, strerror(failure));
}
