#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "analysis/zones.h"
#include "cli/command.h"
#include "fuzz.h"
#include "server/request.h"
#include "server/routes.h"
#include "table/feature.h"

bool does_everything;

void expect(bool holds, const char *what, const char *detail) {
    if (holds) return;
    dprintf(STDERR_FILENO, "fuzz: it is not so that %s: %s\n", what, detail);
    abort();
}

// A statement of SQL may well run for ever.
static bool has_had_its_turn(void *turns_left) { return --*(int *)turns_left < 0; }

bool ask_server(trace *file, const char *request, jd_error *error) {
    char *path = jd_copy_text(request), *parameters = path;
    strsep(&parameters, "?");
    route way;
    int turns_left = 200;
    const cancellation patience = {has_had_its_turn, &turns_left};
    query asking = query_start(file, strstr(path, "sql") ? &patience : NULL);
    query other = query_start(file, NULL);
    jd_buffer body = {0};
    bool is_answered = find_route(path, &way) || jd_fail(error, "there is no such route");
    if (is_answered && way.answer)
        is_answered =
            answer_request(way.answer, &asking, &other, parameters ? parameters : "", &body, error);
    is_answered |= asking.cancelled || turns_left < 0;
    ARRAY_FREE(body);
    query_end(&other);
    query_end(&asking);
    free(path);
    return is_answered;
}

// ---- A sitting

typedef struct {
    trace *file;
    char path[32];
    uint64_t luck;
} sitting;

static bool is_picked(sitting *self, unsigned one_in) {
    self->luck = self->luck * 6364136223846793005U + 1442695040888963407U;
    return does_everything || (self->luck >> 32) % one_in == 0;
}

// It may be refused for what the trace lacks, but not for its form: then this file is out of date.
JUDDER_PRINTF_(2, 3) static void ask(sitting *self, const char *format, ...) {
    if (!is_picked(self, 8)) return;
    char request[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(request, sizeof request, format, arguments);
    va_end(arguments);
    jd_error error;
    if (ask_server(self->file, request, &error)) return;
    bool is_malformed = strstr(error.message, "' must be") || strstr(error.message, "' takes") ||
                        strstr(error.message, "no such");
    expect(!is_malformed, request, error.message);
}

// ---- The viewer

static void ask_of_track(sitting *self, uint32_t id, track_kind kind, const char *window) {
    const extent *holds = trace_extent(self->file, id);
    int64_t first = holds->first, end = LESSER(holds->last + 1, TIME_LIMIT);
    ask(self, "api/tile?tracks=%u&%s&width=3", id, window);
    ask(self, "api/tile?tracks=%u&from=%" PRId64 "&to=%" PRId64 "&width=2000", id, first, end);
    if (kind == TRACK_FRAMES) {
        ask(self, "api/frame?frame_track=%u&frame=1", id);
        ask(self, "api/hitch?frame_track=%u&before=0", id);
        ask(self, "api/explain?frame_track=%u&frame=2", id);
        ask(self, "api/explain?frame_track=%u", id);
    }
    if (kind == TRACK_THREAD || kind == TRACK_VALUES)
        ask(self, "api/series?track=%u&frame=0&frames=9&points=4&site=2", id);
    if (kind == TRACK_THREAD) {
        ask(self, "api/wait?track=%u&%s", id, window);
        ask(self, "api/zone_stack?track=%u&%s&name=main", id, window);
    }
    if (!track_kinds[kind].is_public || track_kinds[kind].form != FORM_ZONES) return;

    query asking = query_start(self->file, NULL);
    trace_zone zone = {0};
    track_list one = {&id, 1, 1};
    find_extreme_zone(&asking, &one, NULL, ALL_TIME, LONGEST, &zone);
    query_end(&asking);
    char place[128];
    snprintf(place, sizeof place,
             "track=%u&from=%" PRId64 "&to=%" PRId64 "&dur=%" PRId64 "&depth=%u", id, zone.start,
             zone.start + 1, zone.end - zone.start, zone.depth);
    static const char *const steps[] = {"next", "previous", "parent", "child"};
    ask(self, "api/zone?%s", place);
    for (size_t i = 0; i < COUNT_OF(steps); i++) ask(self, "api/zone?%s&step=%s", place, steps[i]);
    ask(self, "api/arrows?%s", place);
    ask(self, "api/highlight?text=%%C3%%A9&tracks=%u&%s&width=9", id, place);
    ask(self, "api/highlight?text=e&tracks=%u&from=0&to=999999999&width=9", id);
    ask(self, "api/find?text=e&tracks=%u&%s&step=previous", id, place);
}

static void view(sitting *self) {
    enum { TRACKS_LOOKED_AT = 40 };
    static const char *const of_window[] = {"trace",   "diagnostics", "occupied",  "flows",
                                            "fences",  "message",     "report",    "colors",
                                            "extreme", "histogram",   "counters",  "frequency",
                                            "log",     "compare",     "registers", "event_kinds"};
    int64_t duration = trace_get_facts(self->file).duration;
    char whole[64], middle[64];
    snprintf(whole, sizeof whole, "from=0&to=%" PRId64, duration + 1);
    snprintf(middle, sizeof middle, "from=%" PRId64 "&to=%" PRId64, duration / 3, duration / 2 + 1);
    for (size_t i = 0; i < COUNT_OF(of_window); i++)
        ask(self, "api/%s?%s&name=simulate", of_window[i], is_picked(self, 2) ? whole : middle);
    ask(self, "api/flame?of=both&direction=%s&%s", is_picked(self, 2) ? "up" : "down", middle);
    ask(self, "api/flame?of=zones&direction=up");
    ask(self, "api/source?function=%s&%s", is_picked(self, 2) ? "simulate" : "main", whole);
    static const char *const of_memory[] = {"by=stack", "peak=1", "leaks=1&by=zone", "added=1",
                                            "churn=1&by=size"};
    for (size_t i = 0; i < COUNT_OF(of_memory); i++)
        ask(self, "api/memory?%s&%s", of_memory[i], is_picked(self, 2) ? "" : middle);
    // Starting SQLite takes longer than anything else here.
    table_list tables = list_tables(trace_catalog(self->file));
    for (size_t i = 0; i < tables.all.count; i++)
        if (!tables.all.items[i]->parameters && is_picked(self, 6))
            ask(self, "api/sql?query=select+*+from+%s", tables.all.items[i]->name);
    table_list_free(&tables);
    ask(self, "api/sql?query=select+*+from+path_summary(9,%" PRId64 "),shortest_zone('step')",
        duration);

    const catalog *all = trace_catalog(self->file);
    for (size_t i = 0; i < all->schemas.count; i++)
        ask(self, "api/events?kind=%s&text=%s&%s", all->schemas.items[i]->kind.name,
            is_picked(self, 2) ? "e" : "", is_picked(self, 2) ? whole : middle);
    for (uint32_t id = 1, seen = 0; id < catalog_end(all, TABLE_TRACKS) && seen < TRACKS_LOOKED_AT;
         id++) {
        if (!trace_extent(self->file, id)) continue;
        seen++;
        ask_of_track(self, id, (track_kind)catalog_get_track(all, id)->kind, whole);
    }
}

// ---- Commands

// A command expects to run once, so it leaves its options set.
static void unset_flag(const command *which, const char *name) {
    for (const flag_group *group = which->groups; group->flags; group++) {
        for (const flag *each = group->flags; each->name; each++) {
            if (strcmp(each->name, name) != 0) continue;
            size_t size = each->type == FLAG_SWITCH   ? sizeof(bool)
                          : each->type == FLAG_TEXT   ? sizeof(char *)
                          : each->type == FLAG_CHOICE ? sizeof(int)
                          : each->type <= FLAG_WORDS  ? sizeof(text_list)
                                                      : sizeof(optional_number);
            memset((char *)group->options + each->field, 0, size);
            return;
        }
    }
    expect(false, "the flag exists", name);
}

static void run_line(sitting *self, const command *which, const char *line) {
    enum { MOST_WORDS = 16 };
    char *text = jd_copy_text(line), *words[MOST_WORDS + 1], *parsed[MOST_WORDS + 1];
    int count = 0;
    for (char *rest = text, *word; count < MOST_WORDS && (word = strsep(&rest, " ")); count++)
        parsed[count] = words[count] = strcmp(word, "TRACE") == 0 ? self->path : word;
    run_command(which, parsed, count);
    while (count--)
        if (*words[count] == '-') unset_flag(which, words[count]);
    free(text);
}

static void run_commands(sitting *self) {
    static const struct {
        const char *name, *line;
    } lines[] = {
        {"info", "TRACE"},
        {"info", "TRACE --json"},
        {"report", "TRACE --by tree --columns extended --compensate"},
        {"report", "TRACE --by system --per-thread --from 20us --to 90us --json"},
        {"frames", "TRACE --all"},
        {"frames", "TRACE --frames-from s* --json"},
        {"explain", "TRACE"},
        {"registers", "TRACE --frame 1"},
        {"registers", "TRACE --series contacts"},
        {"fences", "TRACE"},
        {"locks", "TRACE"},
        {"compare", "--base TRACE --head TRACE"},
        {"convert", "TRACE /dev/null --format judder --from 20us --to 90us"},
        {"convert", "TRACE /dev/null --format json"},
        {"convert", "TRACE /dev/null --format perfetto"},
        {"convert", "TRACE /dev/null --format folded"},
        {"convert", "TRACE /dev/null --format csv"},
    };
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        if (is_picked(self, 12)) run_line(self, command_named(lines[i].name), lines[i].line);
}

void use_trace(trace *file, uint64_t luck) {
    sitting self = {file, "", luck};
    snprintf(self.path, sizeof self.path, "/proc/self/fd/%d", trace_descriptor(file));
    view(&self);
    run_commands(&self);
}
