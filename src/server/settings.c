#include "server/settings.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"

// The XDG specification has a relative path ignored.
static bool find_path(char path[PATH_MAX]) {
    const char *base = getenv("XDG_CONFIG_HOME"), *under = "";
    if (!base || *base != '/') {
        base = getenv("HOME");
        under = "/.config";
    }
    return base && *base == '/' &&
           snprintf(path, PATH_MAX, "%s%s/judder/viewer.json", base, under) < PATH_MAX;
}

// A failure shows when the file is made.
static void make_directories_above(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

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
    char path[PATH_MAX];
    FILE *file = find_path(path) ? fopen(path, "rbe") : NULL;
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
    char path[PATH_MAX], draft[PATH_MAX + sizeof ".XXXXXX"];
    if (!find_path(path))
        return jd_fail(error, "there is no place for the settings; set XDG_CONFIG_HOME or HOME");
    make_directories_above(path);
    // A link, as from a repository of dotfiles, stays one.
    if (realpath(path, draft)) memcpy(path, draft, strlen(draft) + 1);
    snprintf(draft, sizeof draft, "%s.XXXXXX", path);
    int file = mkostemp(draft, O_CLOEXEC);
    if (file < 0) return jd_fail(error, "cannot write %s: %s", path, strerror(errno));

    bool is_saved = write_all(file, text->items, text->count) == 0 && fsync(file) == 0 &&
                    rename(draft, path) == 0;
    if (!is_saved) {
        jd_fail(error, "cannot write %s: %s", path, strerror(errno));
        unlink(draft);
    }
    close(file);
    return is_saved;
}
