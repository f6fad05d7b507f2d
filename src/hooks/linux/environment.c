#include "hooks/linux/environment.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/macros.h"
#include "event/handover.h"
#include "event/stack_copies.h"
#include "hooks/linux/marking.h"

enum { KEPT_VALUE_SIZE = 4096 };

static const char *const recorder_names[] = {HANDOVER_VARIABLE,    STACK_COPIES_VARIABLE,
                                             MARKS_ALL_VARIABLE,   FRAMES_AT_VARIABLE,
                                             SCREENSHOTS_VARIABLE, "JUDDER_SYSTEMS"};
static char recorder_values[COUNT_OF(recorder_names)][KEPT_VALUE_SIZE];
static char own_directory[PATH_MAX]; // as LD_PRELOAD had it, or empty

// ---- The start of the process. A sanitizer's wrappers of the functions for strings cannot be
// called yet.

// Where the text goes on after `start`, or NULL if it does not begin so.
static const char *after(const char *text, const char *start) {
    for (; *start; start++, text++)
        if (*text != *start) return NULL;
    return text;
}

static const char *find_value(char *const *variables, const char *name) {
    for (; variables && *variables; variables++) {
        const char *rest = after(*variables, name);
        if (rest && *rest == '=') return rest + 1;
    }
    return NULL;
}

const char *value_of_variable(char *const *variables, const char *name) {
    const char *value = find_value(variables, name);
    return value ? value : "";
}

// Up to `end`, or all of it if that is NULL. A text that does not fit is left out.
static void keep_text(volatile char *room, size_t size, const char *text, const char *end) {
    size_t length = 0;
    for (; length < size && text[length] && text + length != end; length++)
        room[length] = text[length];
    room[length < size ? length : 0] = 0;
}

// Of this library's entry in LD_PRELOAD, the directory; or NULL. `ending` gets where that ends.
static const char *find_own_entry(const char *preloads, const char **ending) {
    const char *start = preloads;
    for (*ending = preloads; **ending; ++*ending) {
        if (**ending == ':' || **ending == ' ') start = *ending + 1;
        if (after(*ending, HOOKS_PRELOAD_ENDING)) return start;
    }
    return NULL;
}

void environment_start(char *const *variables) {
    const char *end, *start = find_own_entry(value_of_variable(variables, "LD_PRELOAD"), &end);
    if (start) keep_text(own_directory, sizeof own_directory, start, end);
    for (size_t i = 0; i < COUNT_OF(recorder_names); i++)
        keep_text(recorder_values[i], KEPT_VALUE_SIZE,
                  value_of_variable(variables, recorder_names[i]), NULL);
}

// ---- Changes

static void put_bytes(variable_changes *changes, const char *bytes, size_t size) {
    if (changes->text && changes->size + size <= changes->room)
        memcpy(changes->text + changes->size, bytes, size);
    changes->size += size;
}

// The parts end with NULL.
static void add_change(variable_changes *changes, const char *const *parts) {
    for (; *parts; parts++) put_bytes(changes, *parts, strlen(*parts));
    put_bytes(changes, "", 1);
    changes->count++;
}

#define ADD_CHANGE(changes, ...) add_change(changes, (const char *const[]){__VA_ARGS__, NULL})

// access() goes by the real user and without capabilities, as the new program will.
static bool is_reachable(const char *directory, size_t length) {
    static const char name[] = "/" HOOKS_LIBRARY;
    char path[length + sizeof name];
    memcpy(path, directory, length);
    memcpy(path + length, name, sizeof name);
    int saved = errno;
    bool is_readable = access(path, R_OK) == 0;
    errno = saved;
    return is_readable;
}

static void remove_own_entries(variable_changes *changes, const char *preloads, const char *start,
                               const char *ending) {
    const char *rest = after(ending, HOOKS_PRELOAD_ENDING);
    const char *second = strstr(rest, MARKS_PRELOAD_ENDING);
    if (second == rest + 1 + (ending - start)) rest = after(second, MARKS_PRELOAD_ENDING);
    put_bytes(changes, "LD_PRELOAD=", strlen("LD_PRELOAD="));
    put_bytes(changes, preloads, (size_t)(start - preloads));
    ADD_CHANGE(changes, rest);
}

static void add_own_entries(variable_changes *changes, const char *others) {
    const char *hooks = HOOKS_PRELOAD_ENDING, *marks = MARKS_PRELOAD_ENDING;
    const char *separator = *others ? ":" : "";
    if (marking.records_memory)
        ADD_CHANGE(changes, "LD_PRELOAD=", own_directory, hooks, ":", own_directory, marks,
                   separator, others);
    else ADD_CHANGE(changes, "LD_PRELOAD=", own_directory, hooks, separator, others);
}

// As the recorder has set them, in record/linux/hooks.c.
static void add_layer(variable_changes *changes, char *const *variables) {
    const char *roots = value_of_variable(variables, LAYER_ROOTS_VARIABLE);
    const char *path = find_value(variables, LAYER_PATH_VARIABLE);
    if (!strstr(roots, own_directory))
        ADD_CHANGE(changes, LAYER_ROOTS_VARIABLE, "=", *roots ? roots : DEFAULT_LAYER_ROOTS, ":",
                   own_directory);
    if (path && !strstr(path, own_directory))
        ADD_CHANGE(changes, LAYER_PATH_VARIABLE, "=", own_directory, LAYER_PATH_ENDING,
                   *path ? ":" : "", path);
}

static void add_recorder(variable_changes *changes, char *const *variables) {
    for (size_t i = 0; i < COUNT_OF(recorder_names); i++)
        if (*recorder_values[i] && !find_value(variables, recorder_names[i]))
            ADD_CHANGE(changes, recorder_names[i], "=", recorder_values[i]);
}

void list_variable_changes(char *const *variables, variable_changes *changes) {
    const char *preloads = value_of_variable(variables, "LD_PRELOAD");
    const char *ending, *entry = find_own_entry(preloads, &ending);
    if (entry && !is_reachable(entry, (size_t)(ending - entry))) {
        remove_own_entries(changes, preloads, entry, ending);
        return;
    }
    // The entry may be that of a recorder which this one is recording.
    size_t length = strlen(own_directory);
    bool is_ours = entry ? after(entry, own_directory) == ending
                         : length && is_reachable(own_directory, length);
    bool has_area = find_value(variables, STACK_COPIES_VARIABLE) != NULL;
    bool is_emptied = !has_area && !find_value(variables, HANDOVER_VARIABLE);
    if (!is_ours || !(has_area || is_emptied)) return;
    if (is_emptied) add_recorder(changes, variables);
    if (!entry) add_own_entries(changes, preloads);
    add_layer(changes, variables);
}
