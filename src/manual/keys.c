// The manual's page of JSON keys, CSV columns and routes. An answer decides on those as it runs, so
// they come from the list that tests/process/surface.test.mjs holds against the running product.
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "manual/fill.h"

#define RELEASED_NAMES "tests/data/release/surface.txt"

enum { FIELD_SIZE = 128 };

typedef struct {
    char subject[FIELD_SIZE]; // "judder info", or "api/zone"
    char place[FIELD_SIZE];   // the heading of its row
    char name[FIELD_SIZE];    // empty for a route by itself
} public_name;

typedef ARRAY(public_name) name_array;

// Parts a path such as ".rows[].name" into the object and its key.
static void take_path(public_name *into, const char *path) {
    const char *dot = strrchr(path, '.');
    snprintf(into->name, FIELD_SIZE, "%s", dot ? dot + 1 : path);
    if (!dot || dot == path) snprintf(into->place, FIELD_SIZE, "JSON");
    else snprintf(into->place, FIELD_SIZE, "JSON, in `%.*s`", (int)(dot - path), path);
}

static bool parse_output(const char *line, public_name *into) {
    char words[100];
    char path[100];
    if (sscanf(line, "json %99[^:]: %99s", words, path) == 2) take_path(into, path);
    else if (sscanf(line, "csv %99[^:]: %99s", words, into->name) == 2)
        snprintf(into->place, FIELD_SIZE, "CSV");
    else return false;
    snprintf(into->subject, FIELD_SIZE, "judder %s", words);
    return true;
}

static bool parse_route(const char *line, public_name *into) {
    char path[100];
    if (sscanf(line, "reply %99[^:]: %99s", into->subject, path) == 2) take_path(into, path);
    else if (sscanf(line, "route %99[^?\n]?%99s", into->subject, into->name) >= 1)
        snprintf(into->place, FIELD_SIZE, "Parameters");
    else return false;
    return true;
}

static int compare_names(const void *left, const void *right) {
    const public_name *a = left;
    const public_name *b = right;
    int order = strcmp(a->subject, b->subject);
    if (!order) order = strcmp(a->place, b->place);
    return order ? order : strcmp(a->name, b->name);
}

static name_array read_names(bool (*parse)(const char *line, public_name *into)) {
    FILE *list = fopen(RELEASED_NAMES, "r");
    if (!list) {
        perror(RELEASED_NAMES);
        exit(1);
    }
    name_array names = {0};
    for (char line[256]; fgets(line, sizeof line, list);) {
        public_name found = {0};
        if (parse(line, &found)) ARRAY_PUSH(names, found);
    }
    fclose(list);
    if (names.count) qsort(names.items, names.count, sizeof *names.items, compare_names);
    return names;
}

static bool share_a_row(const public_name *a, const public_name *b) {
    return strcmp(a->subject, b->subject) == 0 && strcmp(a->place, b->place) == 0;
}

// Writes the row that starts at `first`, and returns where the next one does.
static size_t put_names_row(FILE *to, const name_array *names, size_t first) {
    const public_name *head = &names->items[first];
    fprintf(to, "| %s | ", head->place);
    size_t written = 0;
    size_t at = first;
    for (; at < names->count && share_a_row(head, &names->items[at]); at++) {
        if (!*names->items[at].name) continue;
        fprintf(to, "%s`%s`", written ? ", " : "", names->items[at].name);
        written++;
    }
    fputs(written ? " |\n" : "none |\n", to);
    return at;
}

static void put_names(FILE *to, name_array names) {
    for (size_t at = 0; at < names.count; at = put_names_row(to, &names, at)) {
        const char *subject = names.items[at].subject;
        if (at && strcmp(subject, names.items[at - 1].subject) == 0) continue;
        fprintf(to, "%s### %s\n\n| Of | Names |\n| --- | --- |\n", at ? "\n" : "", subject);
    }
    ARRAY_FREE(names);
}

void fill_output_keys(FILE *to) { put_names(to, read_names(parse_output)); }

void fill_route_keys(FILE *to) { put_names(to, read_names(parse_route)); }
