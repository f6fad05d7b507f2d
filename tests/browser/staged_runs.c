// Writes the traces that its input dictates. tests/support/builds.mjs is what speaks to it.
//
// The input is fields, each ended by a zero byte. A command is five: a verb, two numbers, two
// names.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "stage.h"
#include "store/process_end.h"

typedef struct {
    const char *verb;
    int64_t time;
    double number;
    const char *name, *system;
} order;

static uint32_t thread;

static uint32_t track_named(track_kind kind, const char *name) {
    for (uint32_t id = 1; id < catalog_end(all, TABLE_TRACKS); id++)
        if (catalog_get_track(all, id)->kind == kind &&
            catalog_get_track(all, id)->process == process &&
            catalog_get_track(all, id)->name == string(name))
            return id;
    return track(kind, name, (catalog_track){0});
}

static process_end_kind end_named(const char *name) {
    for (process_end_kind kind = END_EXIT; kind < END_KINDS; kind++)
        if (strcmp(process_end_name((process_end){.kind = kind}), name) == 0) return kind;
    return END_UNKNOWN;
}

static bool is(const order *given, const char *verb) { return strcmp(given->verb, verb) == 0; }

static bool obey(const order *given) {
    if (is(given, "open")) return open_stage(given->name, 1, (writer_options){0});
    if (is(given, "process")) {
        // The stage opens with a process, which the first order takes over.
        catalog_process named = {.pid = (uint32_t)given->number, .name = string(given->name)};
        if (given->time) process = catalog_add_process(all, named);
        else catalog_set_process(all, process, named);
    } else if (is(given, "ending")) {
        catalog_set_process_end(
            all, process,
            (process_end){end_named(given->name), (uint32_t)given->number, given->time});
    } else if (is(given, "thread")) {
        thread = track_named(TRACK_THREAD, given->name);
    } else if (is(given, "begin") || is(given, "end")) {
        catalog_site site = {string(given->name), string(given->system),
                             .line = (uint32_t)given->number};
        edge one = {given->time, catalog_add_site(all, site),
                    is(given, "begin") ? EDGE_BEGIN : EDGE_END};
        writer_edges(writer, thread, &one, 1);
    } else if (is(given, "cut")) {
        catalog_site site = {string(given->name), string(given->system),
                             .line = (uint32_t)given->number};
        writer_edges(writer, thread, &(edge){given->time, catalog_add_site(all, site), EDGE_CUT},
                     1);
    } else if (is(given, "frame")) {
        uint32_t site = catalog_add_named_site(all, given->name);
        writer_zone(writer, track_named(TRACK_FRAMES, given->name), site, given->time,
                    (int64_t)given->number);
    } else if (is(given, "counter")) {
        writer_sample(writer, track_named(TRACK_COUNTER, given->name),
                      (trace_sample){given->time, .value = given->number});
    } else if (is(given, "lose")) {
        writer_lose_zones(writer, 1);
    } else if (is(given, "diagnose")) {
        catalog_add_diagnostic(all, given->name, 1, given->system);
    } else {
        return is(given, "close") && close_stage(given->time);
    }
    return true;
}

int main(void) {
    enum { FIELDS = 5 };
    char *fields[FIELDS] = {0};
    size_t sizes[FIELDS] = {0};
    bool is_obeyed = true;
    for (size_t i = 0; is_obeyed && getdelim(&fields[i], &sizes[i], 0, stdin) > 0;
         i = (i + 1) % FIELDS)
        if (i == FIELDS - 1)
            is_obeyed = obey(&(order){fields[0], strtoll(fields[1], NULL, 10),
                                      strtod(fields[2], NULL), fields[3], fields[4]});
    for (size_t i = 0; i < FIELDS; i++) free(fields[i]);
    return !is_obeyed;
}
